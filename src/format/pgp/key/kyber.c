/*
 * gpg's Kyber: ML-KEM together with any curve (draft-koch-librepgp, 14).
 *
 *     public   OID | point | ML-KEM key
 *     secret   scalar | expanded ML-KEM key
 *     share    SHA3(shared secret | ephemeral point | recipient's point)
 *     KEK      KMAC256(00000001 | share | ephemeral point | ML-KEM secret | ML-KEM ciphertext |
 *                      cipher | fingerprint)
 */
#include <openssl/ec.h>
#include <openssl/objects.h>
#include <stdio.h>

#include "base/memory.h"
#include "format/pgp/key/exchange.h"
#include "key/import.h"

static bool accept(ru_pgp_key *key)
{
    key->post_quantum_key = key->numbers[2];
    const bool is_large = key->post_quantum_key.length == ru_mlkem1024.public_size;
    key->mlkem = is_large ? &ru_mlkem1024 : &ru_mlkem768;
    key->post_quantum = key->mlkem->name;
    if (!ru_pgp_accept_curve(key, RU_PGP_WEIERSTRASS | RU_PGP_MONTGOMERY)) {
        return false;
    }
    snprintf(key->kind_name, sizeof key->kind_name, "ky%d_%s", is_large ? 1024 : 768,
             key->curve->name);
    return ru_pgp_accept_if(key, key->version == 5 &&
                                     key->post_quantum_key.length == key->mlkem->public_size);
}

/* On a Weierstrass curve gpg hashes the whole shared point, where the draft and ECDH take x. */
static bool share_whole_point(const ru_pgp_curve *curve, ru_pgp_exchange *exchange)
{
    ru_pgp_point peer;
    BIGNUM *scalar = NULL;
    EC_GROUP *group = EC_GROUP_new_by_curve_name(OBJ_sn2nid(curve->openssl));
    EC_POINT *point = group != NULL ? EC_POINT_new(group) : NULL;
    EC_POINT *product = group != NULL ? EC_POINT_new(group) : NULL;
    bool done = point != NULL && product != NULL && ru_pgp_point_of(exchange->peer, false, &peer) &&
                EC_POINT_oct2point(group, point, peer.bytes, peer.length, NULL) == 1 &&
                EVP_PKEY_get_bn_param(exchange->own, OSSL_PKEY_PARAM_PRIV_KEY, &scalar) == 1;
    if (done) {
        BN_set_flags(scalar, BN_FLG_CONSTTIME);
        exchange->shared.length = 1 + 2 * curve->size;
        done = EC_POINT_mul(group, product, NULL, point, scalar, NULL) == 1 &&
               EC_POINT_point2oct(group, product, POINT_CONVERSION_UNCOMPRESSED,
                                  exchange->shared.bytes, RU_PGP_POINT_MAX,
                                  NULL) == exchange->shared.length;
    }
    BN_clear_free(scalar);
    EC_POINT_clear_free(product);
    EC_POINT_free(point);
    EC_GROUP_free(group);
    return done;
}

static bool combine(const ru_span *parts, size_t count, ru_pgp_exchange *exchange)
{
    const ru_span label = RU_SPAN_LITERAL("OpenPGPCompositeKeyDerivationFunction");
    char custom[] = "KDF";
    exchange->kek_size = 32;
    const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_MAC_PARAM_CUSTOM, custom, 3),
                                 OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, &exchange->kek_size),
                                 OSSL_PARAM_END};
    EVP_MAC *kmac = EVP_MAC_fetch(NULL, "KMAC-256", NULL);
    EVP_MAC_CTX *context = kmac != NULL ? EVP_MAC_CTX_new(kmac) : NULL;
    bool done = context != NULL && EVP_MAC_init(context, label.data, label.length, params) == 1;
    for (size_t i = 0; done && i < count; i++) {
        done = EVP_MAC_update(context, parts[i].data, parts[i].length) == 1;
    }
    done = done && EVP_MAC_final(context, exchange->kek, &exchange->kek_size, 32) == 1;
    EVP_MAC_CTX_free(context);
    EVP_MAC_free(kmac);
    return done;
}

static rsautl_status derive(const ru_pgp_key *key, ru_pgp_exchange *exchange, rsautl_error *err)
{
    if (key->curve->family == RU_PGP_WEIERSTRASS && !share_whole_point(key->curve, exchange)) {
        return RU_FAIL_OPENSSL(err, "cannot compute the shared point");
    }
    const bool is_large = key->curve->size > 32;
    const ru_span ephemeral = ru_pgp_point_span(&exchange->ephemeral);
    const ru_span points[] = {ru_pgp_point_span(&exchange->shared), ephemeral,
                              ru_pgp_point_span(&exchange->recipient)};
    uint8_t share[EVP_MAX_MD_SIZE];
    RU_TRY(ru_hash_parts(is_large ? EVP_sha3_512() : EVP_sha3_256(), points, RU_COUNT(points),
                         share, err));
    const ru_span parts[] = {RU_SPAN_LITERAL("\0\0\0\1"),
                             {share, is_large ? 64 : 32},
                             ephemeral,
                             {exchange->mlkem_secret, sizeof exchange->mlkem_secret},
                             exchange->mlkem_ciphertext,
                             exchange->cipher,
                             ru_pgp_key_fingerprint(key)};
    const bool done = combine(parts, RU_COUNT(parts), exchange);
    ru_wipe(share, sizeof share);
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot combine the two secrets");
}

const ru_pgp_kind ru_pgp_kyber = {.readers = RU_PGP_READ_BY_GPG_2_5,
                                  .public_layout = {RU_PGP_SHORT, RU_PGP_MPI, RU_PGP_LONG},
                                  .secret_layout = {RU_PGP_MPI, RU_PGP_LONG},
                                  .session_layout = {RU_PGP_MPI, RU_PGP_LONG, 1, RU_PGP_SHORT},
                                  .accept = accept,
                                  .public_key = ru_pgp_curve_public_key,
                                  .load_secret = ru_pgp_hybrid_load_secret,
                                  .padding = RU_PGP_PADDING_NONE,
                                  .encrypt = ru_pgp_exchange_encrypt,
                                  .decrypt = ru_pgp_exchange_decrypt,
                                  .derive = derive};
