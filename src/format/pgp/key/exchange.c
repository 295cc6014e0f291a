#include "format/pgp/key/exchange.h"

#include <openssl/err.h>

#include "base/memory.h"
#include "format/pgp/key/pkey.h"

#define WRAP_OVERHEAD 8

/* No agreement is reached with a point of small order, or without a peer. */
static bool agree(EVP_PKEY *own, EVP_PKEY *peer, ru_pgp_point *shared)
{
    shared->length = sizeof shared->bytes;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, own, NULL);
    const bool reached = peer != NULL && context != NULL && EVP_PKEY_derive_init(context) == 1 &&
                         EVP_PKEY_derive_set_peer(context, peer) == 1 &&
                         EVP_PKEY_derive(context, shared->bytes, &shared->length) == 1;
    EVP_PKEY_CTX_free(context);
    ERR_clear_error();
    return reached;
}

/* The length of the result; 0 when it fails, as unwrapping does for anything but a true wrap. */
static size_t run_wrap(const ru_pgp_exchange *exchange, bool wrapping, ru_span in, uint8_t *out)
{
    const EVP_CIPHER *cipher = exchange->kek_size == 16   ? EVP_aes_128_wrap()
                               : exchange->kek_size == 24 ? EVP_aes_192_wrap()
                                                          : EVP_aes_256_wrap();
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int length = 0;
    const bool done =
        context != NULL && in.length > WRAP_OVERHEAD &&
        EVP_CipherInit_ex(context, cipher, NULL, exchange->kek, NULL, wrapping) == 1 &&
        EVP_CipherUpdate(context, out, &length, in.data, (int)in.length) == 1;
    EVP_CIPHER_CTX_free(context);
    return done && length > 0 ? (size_t)length : 0;
}

static rsautl_status wrap(const ru_pgp_key *key, EVP_PKEY *ephemeral, ru_pgp_exchange *exchange,
                          const ru_pgp_padded *in, ru_buffer *fields, rsautl_error *err)
{
    errno = 0;
    if (!agree(ephemeral, key->recipient_key, &exchange->shared)) {
        RU_TRY(ru_pgp_check_memory(err));
        return RU_FAIL(err, RSAUTL_ERR_KEY, "key %s is no valid point of its curve",
                       key->description);
    }
    RU_TRY(key->kind->derive(key, exchange, err));
    uint8_t wrapped[UINT8_MAX];
    ru_pgp_point point;
    const size_t length = run_wrap(exchange, true, (ru_span){in->bytes, in->length}, wrapped);
    if (length == 0 || !ru_pgp_point_of(ephemeral, key->curve->is_prefixed, &point)) {
        return RU_FAIL_OPENSSL(err, "cannot wrap the session key");
    }
    const ru_span parts[RU_PGP_FIELDS_MAX] = {ru_pgp_point_span(&point), {wrapped, length}};
    ru_pgp_fields_put(fields, key->kind->session_layout, parts);
    return RSAUTL_OK;
}

rsautl_status ru_pgp_exchange_encrypt(const ru_pgp_key *key, const ru_pgp_padded *in,
                                      ru_buffer *fields, rsautl_error *err)
{
    ru_pgp_exchange exchange;
    EVP_PKEY *ephemeral = ru_pgp_curve_generate(key->curve);
    const rsautl_status status = ephemeral != NULL
                                     ? wrap(key, ephemeral, &exchange, in, fields, err)
                                     : RU_FAIL_OPENSSL(err, "cannot make an ephemeral key");
    ru_wipe(&exchange, sizeof exchange);
    EVP_PKEY_free(ephemeral);
    return status;
}

/* The wrap is authenticated, so whether it opens is nothing that its maker does not know. */
rsautl_status ru_pgp_exchange_decrypt(const ru_pgp_key *key, const ru_span *fields,
                                      ru_pgp_padded *out, rsautl_error *err)
{
    ru_pgp_exchange exchange;
    errno = 0;
    EVP_PKEY *ephemeral = ru_pgp_curve_point(key->curve, fields[0]);
    const bool reached = agree(key->private_key, ephemeral, &exchange.shared);
    EVP_PKEY_free(ephemeral);
    const rsautl_status status = reached ? key->kind->derive(key, &exchange, err) : RSAUTL_OK;
    if (reached && status == RSAUTL_OK) {
        out->length = run_wrap(&exchange, false, fields[1], out->bytes);
        ERR_clear_error();
    }
    ru_wipe(&exchange, sizeof exchange);
    return status == RSAUTL_OK && out->length == 0 ? ru_pgp_check_memory(err) : status;
}
