#include "format/pgp/key/kind.h"

#include <stdio.h>

enum {
    SIGNS = RU_PGP_USE_CERTIFY | RU_PGP_USE_SIGN | RU_PGP_USE_AUTHENTICATE,
    ENCRYPTS = RU_PGP_USE_ENCRYPT
};

static const struct {
    const ru_pgp_kind *kind;
    unsigned uses;
} algorithms[UINT8_MAX + 1] = {
    [RU_PGP_RSA] = {&ru_pgp_rsa, SIGNS | ENCRYPTS},
    [RU_PGP_RSA_ENCRYPT] = {&ru_pgp_rsa, ENCRYPTS},
    [RU_PGP_RSA_SIGN] = {&ru_pgp_rsa, SIGNS},
    [RU_PGP_KYBER] = {&ru_pgp_kyber, ENCRYPTS},
    [RU_PGP_ELGAMAL] = {&ru_pgp_elgamal, ENCRYPTS},
    [RU_PGP_DSA] = {&ru_pgp_dsa, SIGNS},
    [RU_PGP_ECDH] = {&ru_pgp_ecdh, ENCRYPTS},
    [RU_PGP_ECDSA] = {&ru_pgp_ecdsa, SIGNS},
    [RU_PGP_EDDSA] = {&ru_pgp_eddsa, SIGNS},
    [RU_PGP_X25519] = {&ru_pgp_x25519, ENCRYPTS},
    [RU_PGP_X448] = {&ru_pgp_x448, ENCRYPTS},
    [RU_PGP_ED25519] = {&ru_pgp_ed25519, SIGNS},
    [RU_PGP_ED448] = {&ru_pgp_ed448, SIGNS},
    [RU_PGP_MLDSA65] = {&ru_pgp_mldsa65, SIGNS},
    [RU_PGP_MLDSA87] = {&ru_pgp_mldsa87, SIGNS},
    [RU_PGP_SLHDSA128S] = {&ru_pgp_slhdsa128s, SIGNS},
    [RU_PGP_SLHDSA128F] = {&ru_pgp_slhdsa128f, SIGNS},
    [RU_PGP_SLHDSA256S] = {&ru_pgp_slhdsa256s, SIGNS},
    [RU_PGP_MLKEM768] = {&ru_pgp_mlkem768, ENCRYPTS},
    [RU_PGP_MLKEM1024] = {&ru_pgp_mlkem1024, ENCRYPTS},
};

const ru_pgp_kind *ru_pgp_kind_of(ru_pgp_algorithm algorithm)
{
    return algorithms[(uint8_t)algorithm].kind;
}

unsigned ru_pgp_algorithm_uses(ru_pgp_algorithm algorithm)
{
    const unsigned uses = algorithms[(uint8_t)algorithm].uses;
    return uses != 0 ? uses : SIGNS | ENCRYPTS;
}

/* The size of the length in front of a field that is not an integer. */
static size_t length_size(int16_t form)
{
    return form == RU_PGP_LONG ? 4 : form == RU_PGP_SHORT;
}

void ru_pgp_fields_read(ru_cursor *in, const ru_pgp_layout layout, bool is_v6, ru_span *fields)
{
    for (size_t i = 0; i < RU_PGP_FIELDS_MAX && layout[i] != 0; i++) {
        if (layout[i] == RU_PGP_MPI) {
            ru_cursor count = *in;
            fields[i] = ru_pgp_mpi_read(in);
            in->overrun |= is_v6 && ru_cursor_be16(&count) != ru_pgp_mpi_bits(fields[i]);
        } else if (layout[i] > 0) {
            fields[i] = ru_cursor_take(in, (size_t)layout[i]);
        } else {
            fields[i] = ru_cursor_take(in, (size_t)ru_cursor_be(in, length_size(layout[i])));
        }
    }
}

void ru_pgp_fields_put(ru_buffer *out, const ru_pgp_layout layout, const ru_span *fields)
{
    for (size_t i = 0; i < RU_PGP_FIELDS_MAX && layout[i] != 0; i++) {
        const ru_span field = fields[i];
        if (layout[i] != RU_PGP_MPI) {
            ru_buffer_put_be(out, field.length, length_size(layout[i]));
        } else {
            const bool starts_with_zero = field.length > 0 && field.data[0] == 0;
            ru_buffer_put_be(out, starts_with_zero ? 8 * field.length : ru_pgp_mpi_bits(field), 2);
        }
        ru_buffer_put_span(out, field);
    }
}

bool ru_pgp_accept_modulus(ru_pgp_key *key, const char *name, size_t bits_max)
{
    const size_t bits = ru_pgp_mpi_bits(key->numbers[0]);
    snprintf(key->kind_name, sizeof key->kind_name, "%s%zu", name, bits);
    return bits >= RU_RSA_BITS_MIN && bits <= bits_max;
}

bool ru_pgp_accept_if(ru_pgp_key *key, bool is_sound)
{
    if (!is_sound) {
        snprintf(key->kind_name, sizeof key->kind_name, "malformed");
    }
    return is_sound;
}

bool ru_pgp_is_proper_element(ru_span number, ru_span p)
{
    const size_t last = p.length - 1;
    const bool is_minus_one = number.length == p.length && memcmp(number.data, p.data, last) == 0 &&
                              number.data[last] == p.data[last] - 1;
    return (p.data[last] & 1) != 0 && ru_pgp_mpi_bits(number) > 1 && ru_pgp_mpi_less(number, p) &&
           !is_minus_one;
}
