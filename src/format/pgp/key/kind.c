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
    [RU_PGP_RSA] = {&ru_pgp_rsa, SIGNS | ENCRYPTS}, [RU_PGP_RSA_ENCRYPT] = {&ru_pgp_rsa, ENCRYPTS},
    [RU_PGP_RSA_SIGN] = {&ru_pgp_rsa, SIGNS},       [RU_PGP_KYBER] = {NULL, ENCRYPTS},
    [RU_PGP_ELGAMAL] = {&ru_pgp_elgamal, ENCRYPTS}, [RU_PGP_DSA] = {&ru_pgp_dsa, SIGNS},
    [RU_PGP_ECDH] = {&ru_pgp_ecdh, ENCRYPTS},       [RU_PGP_ECDSA] = {&ru_pgp_ecdsa, SIGNS},
    [RU_PGP_EDDSA] = {&ru_pgp_eddsa, SIGNS},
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

void ru_pgp_fields_read(ru_cursor *in, const ru_pgp_layout layout, ru_span *fields)
{
    for (size_t i = 0; i < RU_PGP_FIELDS_MAX && layout[i] != 0; i++) {
        if (layout[i] == RU_PGP_MPI) {
            fields[i] = ru_pgp_mpi_read(in);
        } else {
            fields[i] = ru_cursor_take(in, layout[i] > 0 ? (size_t)layout[i] : ru_cursor_u8(in));
        }
    }
}

void ru_pgp_fields_put(ru_buffer *out, const ru_pgp_layout layout, const ru_span *fields)
{
    for (size_t i = 0; i < RU_PGP_FIELDS_MAX && layout[i] != 0; i++) {
        if (layout[i] == RU_PGP_MPI) {
            ru_pgp_mpi_put(out, fields[i]);
        } else {
            ru_buffer_put_be(out, fields[i].length, layout[i] == RU_PGP_SHORT);
            ru_buffer_put_span(out, fields[i]);
        }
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
