/*
 * ECDH (RFC 9580, 11.5). The public fields are the OID, the point and the KDF's parameters:
 *
 *     01 | hash | cipher of the key wrap
 */
#include "cipher/cipher.h"
#include "format/pgp/key/exchange.h"

enum {
    KDF_FIELD = 2,
    KDF_SIZE = 3
};

static bool accept(ru_pgp_key *key)
{
    const ru_span kdf = key->numbers[KDF_FIELD];
    return ru_pgp_accept_curve(key, RU_PGP_WEIERSTRASS | RU_PGP_MONTGOMERY) &&
           kdf.length == KDF_SIZE && kdf.data[0] == 1 && kdf.data[1] >= RU_PGP_SHA256 &&
           kdf.data[1] <= RU_PGP_SHA512 && ru_cipher_is_aes(kdf.data[2]);
}

static rsautl_status generate(const ru_pgp_kind *kind, const ru_span *group, ru_pgp_material *out,
                              rsautl_error *err)
{
    (void)kind;
    (void)group;
    static const uint8_t kdf[] = {KDF_SIZE, 1, RU_PGP_SHA256, RSAUTL_CIPHER_AES128};
    EVP_PKEY *pkey = ru_pgp_curve_generate(&ru_pgp_curve_cv25519);
    const bool made = pkey != NULL && ru_pgp_curve_encode(&ru_pgp_curve_cv25519, pkey, true, out);
    EVP_PKEY_free(pkey);
    ru_buffer_put(&out->public_fields, kdf, sizeof kdf);
    return made ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot make a Cv25519 key");
}

static rsautl_status derive(const ru_pgp_key *key, ru_pgp_exchange *exchange, rsautl_error *err)
{
    static const uint8_t before_kdf[] = {RU_PGP_ECDH, KDF_SIZE};
    const uint8_t oid_length = (uint8_t)key->curve->oid.length;
    const ru_span kdf = key->numbers[KDF_FIELD];
    /* LibrePGP cuts a version 5 fingerprint to the size of a version 4 one. */
    const ru_span fingerprint = {key->fingerprint.bytes, key->version == 5
                                                             ? RU_PGP_FINGERPRINT_SIZE
                                                             : key->fingerprint.length};
    const ru_span parts[] = {RU_SPAN_LITERAL("\0\0\0\1"),
                             ru_pgp_point_span(&exchange->shared),
                             {&oid_length, 1},
                             key->curve->oid,
                             {before_kdf, sizeof before_kdf},
                             kdf,
                             RU_SPAN_LITERAL("Anonymous Sender    "),
                             fingerprint};
    exchange->kek_size = ru_cipher_by_id(kdf.data[2])->key_size;
    return ru_hash_parts(ru_pgp_hash_md((ru_pgp_hash)kdf.data[1]), parts, RU_COUNT(parts),
                         exchange->kek, err);
}

const ru_pgp_kind ru_pgp_ecdh = {.is_baseline = true,
                                 .public_layout = {RU_PGP_SHORT, RU_PGP_MPI, RU_PGP_SHORT},
                                 .secret_layout = {RU_PGP_MPI},
                                 .session_layout = {RU_PGP_MPI, RU_PGP_SHORT},
                                 .accept = accept,
                                 .public_key = ru_pgp_curve_public_key,
                                 .load_secret = ru_pgp_curve_load_secret,
                                 .generate = generate,
                                 .padding = RU_PGP_PADDING_PKCS5,
                                 .encrypt = ru_pgp_exchange_encrypt,
                                 .decrypt = ru_pgp_exchange_decrypt,
                                 .derive = derive};
