/*
 * X25519 and X448 (RFC 9580, 5.1.6 and 5.1.7), whose fields are plain bytes. The key-encryption key
 * is HKDF, without a salt, of
 *
 *     ephemeral point | recipient's point | shared secret
 */
#include "base/memory.h"
#include "cipher/kdf.h"
#include "format/pgp/key/exchange.h"

static rsautl_status derive(const ru_pgp_key *key, ru_pgp_exchange *exchange, rsautl_error *err)
{
    const bool is_x448 = key->curve == &ru_pgp_curve_x448;
    const size_t size = key->curve->size;
    uint8_t input[3 * RU_PGP_POINT_MAX];
    memcpy(input, exchange->ephemeral.bytes, size);
    memcpy(input + size, exchange->recipient.bytes, size);
    memcpy(input + 2 * size, exchange->shared.bytes, size);
    exchange->kek_size = is_x448 ? 32 : 16;
    const rsautl_status status =
        ru_hkdf(is_x448 ? EVP_sha512() : EVP_sha256(), (ru_span){input, 3 * size}, (ru_span){0},
                is_x448 ? RU_SPAN_LITERAL("OpenPGP X448") : RU_SPAN_LITERAL("OpenPGP X25519"),
                exchange->kek, exchange->kek_size, err);
    ru_wipe(input, sizeof input);
    return status;
}

#define KIND(kind_name, kind_curve, size)                                                          \
    {                                                                                              \
        .name = (kind_name), .curve = &(kind_curve), .readers = RU_PGP_READ_BY_SEQUOIA_2,          \
        .public_layout = {size}, .secret_layout = {size}, .session_layout = {size, RU_PGP_SHORT},  \
        .accept = ru_pgp_accept_native, .public_key = ru_pgp_curve_public_key,                     \
        .load_secret = ru_pgp_curve_load_secret, .generate = ru_pgp_native_generate,               \
        .padding = RU_PGP_PADDING_NONE, .encrypt = ru_pgp_exchange_encrypt,                        \
        .decrypt = ru_pgp_exchange_decrypt, .derive = derive                                       \
    }

const ru_pgp_kind ru_pgp_x25519 = KIND("x25519", ru_pgp_curve_x25519, 32);
const ru_pgp_kind ru_pgp_x448 = KIND("x448", ru_pgp_curve_x448, 56);
