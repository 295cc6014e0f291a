#include "format/pgp/key/sign.h"

#include "format/pgp/key/choose.h"
#include "format/pgp/key/secret.h"
#include "format/pgp/key/signature.h"

/* Room for 400 version 4 recipients. More would pass gpg's limit of 10,000 bytes of subpackets. */
#define RECIPIENT_BYTES_MAX 9200

static rsautl_status find_owner(const ru_pgp_ring *ring, ru_pgp_cert **owner, rsautl_error *err)
{
    *owner = NULL;
    const ru_pgp_key *key = NULL;
    while ((key = ru_pgp_ring_next_key(ring, key)) != NULL) {
        if (!ru_pgp_key_has_secret(key)) {
            continue;
        }
        if (*owner != NULL && *owner != key->cert) {
            return ru_about(key->cert->file,
                            RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                                         "export just one with gpg --export-secret-keys NAME",
                                         "there are several private keys to sign with"),
                            err);
        }
        *owner = key->cert;
    }
    return *owner != NULL ? RSAUTL_OK
                          : RU_FAIL(err, RSAUTL_ERR_KEY, "a private key is needed to sign");
}

/* SHA-256 is the fastest on most processors, so it serves unless the key asks only for others. */
static ru_pgp_hash choose_hash(ru_span preferred, const ru_pgp_key *key)
{
    ru_pgp_hash chosen = ru_pgp_hash_suits(RU_PGP_SHA256, key) ? RU_PGP_SHA256 : RU_PGP_SHA512;
    for (size_t i = preferred.length; i-- > 0;) {
        const ru_pgp_hash hash = (ru_pgp_hash)preferred.data[i];
        if (hash >= RU_PGP_SHA256 && hash <= RU_PGP_SHA224 && ru_pgp_hash_suits(hash, key)) {
            chosen = hash;
            if (hash == RU_PGP_SHA256) {
                break;
            }
        }
    }
    return chosen;
}

rsautl_status ru_pgp_signer_init(ru_pgp_signer *signer, const ru_pgp_ring *ring,
                                 const rsautl_ui *ui, rsautl_error *err)
{
    ru_pgp_cert *cert = NULL;
    ru_pgp_key *key = NULL;
    RU_TRY(find_owner(ring, &cert, err));
    RU_TRY(ru_pgp_cert_choose(cert, RU_PGP_USE_SIGN, ui, &key, err));
    RU_TRY(ru_pgp_key_unlock(key, err));
    *signer = (ru_pgp_signer){.key = key, .hash = choose_hash(cert->preferences.hashes, key)};
    /*
     * This first salt only lets the one-pass packet's length be known before a signature is begun.
     */
    return ru_pgp_salt_new(key, signer->hash, &signer->salt, err);
}

rsautl_status ru_pgp_sign_start(ru_pgp_signer *signer, EVP_MD_CTX **data, rsautl_error *err)
{
    RU_TRY(ru_pgp_salt_new(signer->key, signer->hash, &signer->salt, err));
    return ru_pgp_hash_start_with(signer->hash, &signer->salt, NULL, 0, data, err);
}

/*
 *     03 | type | hash | algorithm | key ID | last
 *     06 | type | hash | algorithm | length | salt | fingerprint | last
 */
void ru_pgp_one_pass_put(ru_buffer *out, const ru_pgp_signer *signer)
{
    const ru_pgp_key *key = signer->key;
    const bool is_v6 = key->version == 6;
    const uint8_t start[] = {is_v6 ? 6 : 3, RU_PGP_SIGNS_BINARY, (uint8_t)signer->hash,
                             (uint8_t)key->algorithm};
    ru_buffer body = {0};
    ru_buffer_put(&body, start, sizeof start);
    ru_buffer_put_be(&body, signer->salt.length, is_v6);
    ru_buffer_put_span(&body, ru_pgp_salt_span(&signer->salt));
    ru_buffer_put_span(&body, is_v6 ? ru_pgp_key_fingerprint(key) : ru_pgp_key_id(key));
    ru_buffer_put_be(&body, 1, 1);
    ru_pgp_packet_put(out, RU_PGP_TAG_ONE_PASS, &body);
    ru_buffer_free(&body);
}

rsautl_status ru_pgp_sign(const ru_pgp_signer *signer, const EVP_MD_CTX *data, ru_span metadata,
                          const ru_pgp_recipient *recipients, size_t count, ru_buffer *out,
                          rsautl_error *err)
{
    ru_pgp_statement statement = {.key = signer->key,
                                  .type = RU_PGP_SIGNS_BINARY,
                                  .hash = signer->hash,
                                  .salt = signer->salt,
                                  .metadata = metadata};
    for (size_t i = 0; i < count; i++) {
        ru_pgp_subpacket_put_fingerprint(&statement.subpackets, RU_PGP_SUB_RECIPIENT,
                                         &recipients[i].primary);
    }
    if (statement.subpackets.length > RECIPIENT_BYTES_MAX) {
        statement.subpackets.length = 0;
    }
    const rsautl_status status = ru_pgp_signature_put(out, &statement, data, err);
    ru_buffer_free(&statement.subpackets);
    return status;
}

rsautl_status ru_pgp_sign_parts(const ru_pgp_signer *signer, const ru_span *parts, size_t count,
                                ru_buffer *out, rsautl_error *err)
{
    ru_pgp_signer salted = *signer;
    EVP_MD_CTX *data = NULL;
    RU_TRY(ru_pgp_salt_new(salted.key, salted.hash, &salted.salt, err));
    RU_TRY(ru_pgp_hash_start_with(salted.hash, &salted.salt, parts, count, &data, err));
    const rsautl_status status = ru_pgp_sign(&salted, data, (ru_span){0}, NULL, 0, out, err);
    EVP_MD_CTX_free(data);
    return status;
}
