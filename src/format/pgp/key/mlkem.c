/*
 * ML-KEM together with X25519 or X448 (RFC 9980, 4). The curve comes first in packets, and second
 * in the hash.
 *
 *     public   point | ML-KEM key
 *     secret   scalar | ML-KEM seed (64)
 *     KEK      SHA3-256(ML-KEM secret | shared secret | ephemeral point | recipient's point |
 *                       algorithm | label | length of the label)
 */
#include "base/random.h"
#include "format/pgp/key/exchange.h"

static bool accept(ru_pgp_key *key)
{
    key->mlkem = key->algorithm == RU_PGP_MLKEM768 ? &ru_mlkem768 : &ru_mlkem1024;
    key->post_quantum = key->mlkem->name;
    key->post_quantum_key = key->numbers[1];
    const bool is_allowed = key->version == 6 || (key->version == 4 && !key->is_primary &&
                                                  key->algorithm == RU_PGP_MLKEM768);
    return ru_pgp_accept_native(key) && ru_pgp_accept_if(key, is_allowed);
}

static rsautl_status generate(const ru_pgp_kind *kind, const ru_span *group, ru_pgp_material *out,
                              rsautl_error *err)
{
    RU_TRY(ru_pgp_native_generate(kind, group, out, err));
    uint8_t *seed = ru_buffer_extend(&out->secret_fields, RU_MLKEM_SEED_SIZE);
    uint8_t *public_key = ru_buffer_extend(&out->public_fields, ru_mlkem768.public_size);
    if (seed == NULL || public_key == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    RU_TRY(ru_random(seed, RU_MLKEM_SEED_SIZE, err));
    return ru_mlkem_public(&ru_mlkem768, (ru_span){seed, RU_MLKEM_SEED_SIZE}, public_key, err);
}

static rsautl_status derive(const ru_pgp_key *key, ru_pgp_exchange *exchange, rsautl_error *err)
{
    const uint8_t algorithm = (uint8_t)key->algorithm;
    const ru_span parts[] = {{exchange->mlkem_secret, sizeof exchange->mlkem_secret},
                             ru_pgp_point_span(&exchange->shared),
                             ru_pgp_point_span(&exchange->ephemeral),
                             ru_pgp_point_span(&exchange->recipient),
                             {&algorithm, 1},
                             RU_SPAN_LITERAL("OpenPGPCompositeKDFv1\x15")};
    exchange->kek_size = 32;
    return ru_hash_parts(EVP_sha3_256(), parts, RU_COUNT(parts), exchange->kek, err);
}

const ru_pgp_kind ru_pgp_mlkem768 = {
    .name = "mlkem768_x25519",
    .curve = &ru_pgp_curve_x25519,
    .readers = RU_PGP_READ_BY_SEQUOIA_PQ,
    .public_layout = {32, RU_MLKEM768_PUBLIC_SIZE},
    .secret_layout = {32, RU_MLKEM_SEED_SIZE},
    .session_layout = {32, RU_MLKEM768_CIPHERTEXT_SIZE, RU_PGP_SHORT},
    .accept = accept,
    .public_key = ru_pgp_curve_public_key,
    .load_secret = ru_pgp_hybrid_load_secret,
    .generate = generate,
    .padding = RU_PGP_PADDING_NONE,
    .encrypt = ru_pgp_exchange_encrypt,
    .decrypt = ru_pgp_exchange_decrypt,
    .derive = derive};

const ru_pgp_kind ru_pgp_mlkem1024 = {
    .name = "mlkem1024_x448",
    .curve = &ru_pgp_curve_x448,
    .readers = RU_PGP_READ_BY_SEQUOIA_PQ,
    .public_layout = {56, RU_MLKEM1024_PUBLIC_SIZE},
    .secret_layout = {56, RU_MLKEM_SEED_SIZE},
    .session_layout = {56, RU_MLKEM1024_CIPHERTEXT_SIZE, RU_PGP_SHORT},
    .accept = accept,
    .public_key = ru_pgp_curve_public_key,
    .load_secret = ru_pgp_hybrid_load_secret,
    .padding = RU_PGP_PADDING_NONE,
    .encrypt = ru_pgp_exchange_encrypt,
    .decrypt = ru_pgp_exchange_decrypt,
    .derive = derive};
