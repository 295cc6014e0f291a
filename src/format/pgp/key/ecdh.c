/* ECDH with AES key wrap, on Cv25519 and the NIST curves (RFC 6637). */
#include <openssl/err.h>

#include "base/memory.h"
#include "format/pgp/key/pkey.h"
#include "format/pgp/key/scheme.h"

enum {
    SHARED_MAX = 66,
    WRAP_OVERHEAD = 8,
    WRAPPED_MAX = 255
};

/* What both sides derive. */
typedef struct agreement {
    bool reached;
    const EVP_CIPHER *wrap;
    uint8_t key[EVP_MAX_MD_SIZE];
} agreement;

static rsautl_status derive_key(const ru_pgp_key *key, ru_span shared, agreement *a,
                                rsautl_error *err)
{
    static const EVP_CIPHER *(*const wraps[])(void) = {EVP_aes_128_wrap, EVP_aes_192_wrap,
                                                       EVP_aes_256_wrap};
    const uint8_t oid_length = (uint8_t)key->curve->oid.length;
    const uint8_t algorithm = RU_PGP_ECDH;
    const ru_span parts[] = {RU_SPAN_LITERAL("\0\0\0\1"),
                             shared,
                             {&oid_length, 1},
                             key->curve->oid,
                             {&algorithm, 1},
                             key->kdf,
                             RU_SPAN_LITERAL("Anonymous Sender    "),
                             ru_pgp_key_fingerprint(key)};
    a->wrap = wraps[key->kdf.data[3] - RSAUTL_CIPHER_AES128]();
    return ru_pgp_hash_parts((ru_pgp_hash)key->kdf.data[2], parts, RU_COUNT(parts), a->key, err);
}

/* No agreement is reached with a point of small order, or without a peer. */
static rsautl_status agree(const ru_pgp_key *key, EVP_PKEY *own, EVP_PKEY *peer, agreement *a,
                           rsautl_error *err)
{
    uint8_t shared[SHARED_MAX];
    size_t length = key->curve->size;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, own, NULL);
    a->reached = peer != NULL && context != NULL && EVP_PKEY_derive_init(context) == 1 &&
                 EVP_PKEY_derive_set_peer(context, peer) == 1 &&
                 EVP_PKEY_derive(context, shared, &length) == 1;
    EVP_PKEY_CTX_free(context);
    ERR_clear_error();
    const rsautl_status status =
        a->reached ? derive_key(key, (ru_span){shared, length}, a, err) : RSAUTL_OK;
    ru_wipe(shared, sizeof shared);
    return status;
}

/* The length of the result; 0 when it fails, as unwrapping does for anything but a true wrap. */
static size_t run_wrap(const agreement *a, bool wrapping, ru_span in, uint8_t *out)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int length = 0;
    const bool done = context != NULL &&
                      EVP_CipherInit_ex(context, a->wrap, NULL, a->key, NULL, wrapping) == 1 &&
                      EVP_CipherUpdate(context, out, &length, in.data, (int)in.length) == 1;
    EVP_CIPHER_CTX_free(context);
    return done && length > 0 ? (size_t)length : 0;
}

static rsautl_status wrap_frame(const ru_pgp_key *key, EVP_PKEY *ephemeral, agreement *a,
                                const ru_pgp_padded *in, ru_buffer *out, rsautl_error *err)
{
    uint8_t wrapped[WRAPPED_MAX];
    errno = 0;
    RU_TRY(agree(key, ephemeral, key->recipient_key, a, err));
    if (!a->reached) {
        RU_TRY(ru_pgp_check_memory(err));
        return RU_FAIL(err, RSAUTL_ERR_KEY, "key %s is no valid point of its curve",
                       key->description);
    }
    const size_t length = run_wrap(a, true, (ru_span){in->bytes, in->length}, wrapped);
    if (length != in->length + WRAP_OVERHEAD) {
        return RU_FAIL_OPENSSL(err, "cannot wrap the session key");
    }
    RU_TRY(ru_pgp_point_put(out, ephemeral, err));
    ru_buffer_put_be(out, length, 1);
    ru_buffer_put(out, wrapped, length);
    return RSAUTL_OK;
}

rsautl_status ru_pgp_ecdh_encrypt(const ru_pgp_key *key, const ru_pgp_padded *in, ru_buffer *out,
                                  rsautl_error *err)
{
    const char *curve = key->curve->openssl;
    EVP_PKEY *ephemeral = key->kind == RU_PGP_KIND_CV25519
                              ? EVP_PKEY_Q_keygen(NULL, NULL, curve)
                              : EVP_PKEY_Q_keygen(NULL, NULL, "EC", curve);
    if (ephemeral == NULL) {
        return RU_FAIL_OPENSSL(err, "cannot make an ephemeral key");
    }
    agreement a;
    const rsautl_status status = wrap_frame(key, ephemeral, &a, in, out, err);
    ru_wipe(&a, sizeof a);
    EVP_PKEY_free(ephemeral);
    return status;
}

/* The wrap is authenticated, so whether it opens is nothing that its maker does not know. */
rsautl_status ru_pgp_ecdh_decrypt(const ru_pgp_key *key, const ru_span *fields, ru_pgp_padded *out,
                                  rsautl_error *err)
{
    agreement a;
    errno = 0;
    EVP_PKEY *ephemeral = ru_pgp_point_pkey(key, fields[0]);
    const rsautl_status status = agree(key, key->private_key, ephemeral, &a, err);
    EVP_PKEY_free(ephemeral);
    if (status == RSAUTL_OK && a.reached && fields[1].length > WRAP_OVERHEAD) {
        out->length = run_wrap(&a, false, fields[1], out->bytes);
        ERR_clear_error();
    }
    ru_wipe(&a, sizeof a);
    return status == RSAUTL_OK && out->length == 0 ? ru_pgp_check_memory(err) : status;
}
