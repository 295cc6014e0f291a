/*
 * ElGamal. The public fields are p, g and y, and the secret one is x. Every exponent that we draw
 * is as long as the prime: short ones are safe only in some groups, and a certificate does not say
 * how its group was made.
 */
#include "base/ct.h"
#include "base/memory.h"
#include "base/random.h"
#include "format/pgp/key/kind.h"
#include "modexp/modexp.h"

typedef struct group {
    ru_mod *mod;
    ru_span p;
    uint8_t exponent[RU_PGP_MODULUS_MAX];
    uint8_t power[RU_PGP_MODULUS_MAX];
} group;

static ru_numbers number(ru_span span)
{
    return ru_shared(span.data, span.length);
}

static rsautl_status group_open(group *g, ru_span p, rsautl_backend id, rsautl_error *err)
{
    const ru_backend *backend = NULL;
    *g = (group){.p = p};
    RU_TRY(ru_backend_get(id, &backend, err));
    RU_TRY(ru_mod_new(backend, p.length, &g->mod, err));
    return ru_mod_set(g->mod, 1, number(p), err);
}

static void group_close(group *g)
{
    ru_mod_free(g->mod);
    ru_wipe(g, sizeof *g);
}

/* p - 1 - x for an odd p, into `out`. All ones if x is too large for that. */
static ru_mask negate_exponent(ru_span p, const uint8_t *x, uint8_t *out)
{
    size_t borrow = 1;
    for (size_t i = p.length; i-- > 0;) {
        const size_t difference = (size_t)p.data[i] - x[i] - borrow;
        out[i] = (uint8_t)difference;
        borrow = ru_ct_top_bit(difference) & 1;
    }
    return ru_ct_equal(borrow, 1);
}

/* Draws an exponent that is uniform below p. */
static rsautl_status draw_exponent(group *g, rsautl_error *err)
{
    const size_t spare_bits = 8 * g->p.length - ru_pgp_mpi_bits(g->p);
    do {
        RU_TRY(ru_random(g->exponent, g->p.length, err));
        g->exponent[0] &= (uint8_t)(0xff >> spare_bits);
    } while (ru_ct_reveal(negate_exponent(g->p, g->exponent, g->power)));
    return RSAUTL_OK;
}

static rsautl_status exponentiate(group *g, ru_span base, rsautl_error *err)
{
    return ru_mod_pow(g->mod, 1, g->power, number(base), ru_shared(g->exponent, g->p.length), err);
}

static rsautl_status multiply(group *g, ru_span factor, uint8_t *product, rsautl_error *err)
{
    return ru_mod_mul(g->mod, 1, product, ru_shared(g->power, g->p.length), number(factor), err);
}

/* Appends the generator to the power of a fresh exponent. */
static rsautl_status put_fresh_power(group *g, ru_span p, ru_span generator, ru_buffer *out,
                                     rsautl_error *err)
{
    RU_TRY(group_open(g, p, RSAUTL_BACKEND_OPENSSL, err));
    RU_TRY(draw_exponent(g, err));
    RU_TRY(exponentiate(g, generator, err));
    ru_pgp_mpi_put(out, (ru_span){g->power, p.length});
    return RSAUTL_OK;
}

static bool accept(ru_pgp_key *key)
{
    const ru_span *numbers = key->numbers;
    return ru_pgp_accept_modulus(key, "elg", RU_RSA_BITS_MAX) &&
           ru_pgp_accept_if(key, key->version != 6 &&
                                     ru_pgp_is_proper_element(numbers[1], numbers[0]) &&
                                     ru_pgp_is_proper_element(numbers[2], numbers[0]));
}

static bool load_secret(ru_pgp_key *key, const ru_span *secrets)
{
    uint8_t *exponent = ru_buffer_extend(&key->raw_secret, key->numbers[0].length);
    return exponent != NULL && ru_pgp_mpi_pad(secrets[0], exponent, key->raw_secret.length);
}

static rsautl_status generate(const ru_pgp_kind *kind, const ru_span *given, ru_pgp_material *out,
                              rsautl_error *err)
{
    (void)kind;
    group g;
    ru_pgp_mpi_put(&out->public_fields, given[0]);
    ru_pgp_mpi_put(&out->public_fields, given[1]);
    const rsautl_status status = put_fresh_power(&g, given[0], given[1], &out->public_fields, err);
    ru_pgp_mpi_put(&out->secret_fields, (ru_span){g.exponent, given[0].length});
    group_close(&g);
    return status;
}

static rsautl_status encrypt_in(group *g, const ru_pgp_key *key, const ru_pgp_padded *in,
                                ru_buffer *out, rsautl_error *err)
{
    RU_TRY(put_fresh_power(g, key->numbers[0], key->numbers[1], out, err));
    RU_TRY(exponentiate(g, key->numbers[2], err));
    RU_TRY(multiply(g, (ru_span){in->bytes, in->length}, g->power, err));
    ru_pgp_mpi_put(out, (ru_span){g->power, g->p.length});
    return RSAUTL_OK;
}

static rsautl_status encrypt(const ru_pgp_key *key, const ru_pgp_padded *in, ru_buffer *out,
                             rsautl_error *err)
{
    group g;
    const rsautl_status status = encrypt_in(&g, key, in, out, err);
    group_close(&g);
    return status;
}

/* b * a^(p-1-x). The vector back ends, unlike OpenSSL, hide even the length of the result. */
static rsautl_status decrypt_in(group *g, const ru_pgp_key *key, const ru_span *fields,
                                ru_pgp_padded *out, rsautl_error *err)
{
    RU_TRY(group_open(g, key->numbers[0], RSAUTL_BACKEND_AUTO, err));
    negate_exponent(g->p, key->raw_secret.data, g->exponent);
    RU_TRY(exponentiate(g, fields[0], err));
    out->length = g->p.length;
    return multiply(g, fields[1], out->bytes, err);
}

static rsautl_status decrypt(const ru_pgp_key *key, const ru_span *fields, ru_pgp_padded *out,
                             rsautl_error *err)
{
    const ru_span p = key->numbers[0];
    if (!ru_pgp_is_proper_element(fields[0], p) || !ru_pgp_mpi_less(fields[1], p)) {
        return RSAUTL_OK;
    }
    group g;
    const rsautl_status status = decrypt_in(&g, key, fields, out, err);
    group_close(&g);
    return status;
}

const ru_pgp_kind ru_pgp_elgamal = {.is_baseline = true,
                                    .readers = RU_PGP_READ_BY_GPG,
                                    .lacks_v6_session = true,
                                    .public_layout = {RU_PGP_MPI, RU_PGP_MPI, RU_PGP_MPI},
                                    .secret_layout = {RU_PGP_MPI},
                                    .session_layout = {RU_PGP_MPI, RU_PGP_MPI},
                                    .accept = accept,
                                    .load_secret = load_secret,
                                    .generate = generate,
                                    .padding = RU_PGP_PADDING_PKCS1,
                                    .encrypt = encrypt,
                                    .decrypt = decrypt};
