#include "format/pgp/key/exchange.h"

#include "base/memory.h"
#include "cipher/cipher.h"
#include "key/agree.h"
#include "key/import.h"

enum {
    WRAP_OVERHEAD = 8,
    KYBER_CIPHER_FIELD = 2
};

/* No agreement is reached with a point of small order, or without a peer. */
static bool agree(ru_pgp_exchange *exchange, bool is_sender)
{
    ru_pgp_point *shared = &exchange->shared;
    shared->length = sizeof shared->bytes;
    return ru_agree_pkeys(exchange->own, exchange->peer, shared->bytes, &shared->length) &&
           ru_pgp_point_of(is_sender ? exchange->own : exchange->peer, false,
                           &exchange->ephemeral) &&
           ru_pgp_point_of(is_sender ? exchange->peer : exchange->own, false, &exchange->recipient);
}

static bool has_cipher_field(const ru_pgp_key *key)
{
    return key->kind->session_layout[KYBER_CIPHER_FIELD] == 1;
}

static size_t wrapped_field(const ru_pgp_key *key)
{
    return 1U + (key->mlkem != NULL) + has_cipher_field(key);
}

static bool is_aes_or_absent(ru_span cipher)
{
    return cipher.length == 0 || (cipher.length == 1 && ru_cipher_is_aes(cipher.data[0]));
}

/* Wraps or unwraps, and gives the length of the result. That is 0 if the integrity check fails. */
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

static rsautl_status wrap(const ru_pgp_key *key, ru_pgp_exchange *exchange, ru_span padded,
                          ru_buffer *fields, rsautl_error *err)
{
    /* Key wrap takes whole blocks. A byte beyond those is the cipher's, which goes in the clear. */
    const size_t clear = padded.length % WRAP_OVERHEAD;
    exchange->cipher = (ru_span){padded.data, clear};
    if (!is_aes_or_absent(exchange->cipher)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "leave out the choice of a cipher",
                            "key %s allows only AES", key->description);
    }
    errno = 0;
    if (!agree(exchange, true)) {
        RU_TRY(ru_check_memory(err));
        return RU_FAIL(err, RSAUTL_ERR_KEY, "key %s is no valid point of its curve",
                       key->description);
    }
    uint8_t *ciphertext = exchange->sent_ciphertext;
    if (key->mlkem != NULL) {
        exchange->mlkem_ciphertext = (ru_span){ciphertext, key->mlkem->ciphertext_size};
        RU_TRY(ru_mlkem_encapsulate(key->mlkem, key->post_quantum_key, ciphertext,
                                    exchange->mlkem_secret, err));
    }
    RU_TRY(key->kind->derive(key, exchange, err));

    const size_t skipped = has_cipher_field(key) ? 0 : clear;
    uint8_t wrapped[UINT8_MAX];
    memcpy(wrapped, padded.data, skipped);
    const size_t length = run_wrap(exchange, true, ru_span_after(padded, clear), wrapped + skipped);
    const bool with_prefix = key->curve->is_prefixed && key->kind->padding != RU_PGP_PADDING_NONE;
    ru_pgp_point point;
    if (length == 0 || !ru_pgp_point_of(exchange->own, with_prefix, &point)) {
        return RU_FAIL_OPENSSL(err, "cannot wrap the session key");
    }
    ru_span parts[RU_PGP_FIELDS_MAX] = {ru_pgp_point_span(&point), exchange->mlkem_ciphertext,
                                        exchange->cipher};
    parts[wrapped_field(key)] = (ru_span){wrapped, skipped + length};
    ru_pgp_fields_put(fields, key->kind->session_layout, parts);
    return RSAUTL_OK;
}

rsautl_status ru_pgp_exchange_encrypt(const ru_pgp_key *key, const ru_pgp_padded *in,
                                      ru_buffer *fields, rsautl_error *err)
{
    ru_pgp_exchange exchange = {.own = ru_pgp_curve_generate(key->curve),
                                .peer = key->recipient_key};
    const rsautl_status status =
        exchange.own != NULL ? wrap(key, &exchange, (ru_span){in->bytes, in->length}, fields, err)
                             : RU_FAIL_OPENSSL(err, "cannot make an ephemeral key");
    EVP_PKEY_free(exchange.own);
    ru_wipe(&exchange, sizeof exchange);
    return status;
}

static rsautl_status unwrap(const ru_pgp_key *key, ru_pgp_exchange *exchange, const ru_span *fields,
                            ru_pgp_padded *out, rsautl_error *err)
{
    ru_cursor wrapped = ru_cursor_over(fields[wrapped_field(key)]);
    const bool is_padded = key->kind->padding != RU_PGP_PADDING_NONE;
    exchange->cipher =
        has_cipher_field(key)
            ? fields[KYBER_CIPHER_FIELD]
            : ru_cursor_take(&wrapped, is_padded ? 0 : wrapped.rest.length % WRAP_OVERHEAD);
    if (!is_aes_or_absent(exchange->cipher) || !agree(exchange, false) ||
        (key->mlkem != NULL && fields[1].length != key->mlkem->ciphertext_size)) {
        return RSAUTL_OK;
    }
    if (key->mlkem != NULL) {
        exchange->mlkem_ciphertext = fields[1];
        RU_TRY(ru_mlkem_decapsulate(key->mlkem, ru_buffer_span(&key->raw_secret), fields[1].data,
                                    exchange->mlkem_secret, err));
    }
    RU_TRY(key->kind->derive(key, exchange, err));
    const size_t clear = exchange->cipher.length;
    out->bytes[0] = clear > 0 ? exchange->cipher.data[0] : 0;
    const size_t length = run_wrap(exchange, false, wrapped.rest, out->bytes + clear);
    out->length = length > 0 ? clear + length : 0;
    return RSAUTL_OK;
}

/*
 * Key wrap is authenticated, so a failure here tells a forger nothing new, and need not be hidden.
 */
rsautl_status ru_pgp_exchange_decrypt(const ru_pgp_key *key, const ru_span *fields,
                                      ru_pgp_padded *out, rsautl_error *err)
{
    errno = 0;
    ru_pgp_exchange exchange = {.own = key->private_key,
                                .peer = ru_pgp_curve_point(key->curve, fields[0])};
    const rsautl_status status = unwrap(key, &exchange, fields, out, err);
    EVP_PKEY_free(exchange.peer);
    ru_wipe(&exchange, sizeof exchange);
    return status == RSAUTL_OK && out->length == 0 ? ru_check_memory(err) : status;
}

bool ru_pgp_hybrid_load_secret(ru_pgp_key *key, const ru_span *secrets)
{
    uint8_t public_key[RU_MLKEM1024_PUBLIC_SIZE];
    rsautl_error ignored;
    ru_buffer_put_span(&key->raw_secret, secrets[1]);
    return !key->raw_secret.failed && secrets[1].length > 0 &&
           ru_pgp_curve_load_secret(key, secrets) &&
           ru_mlkem_public(key->mlkem, secrets[1], public_key, &ignored) == RSAUTL_OK &&
           memcmp(public_key, key->post_quantum_key.data, key->mlkem->public_size) == 0;
}
