#include "format/pgp/key/sign.h"

#include "format/pgp/key/choose.h"
#include "format/pgp/key/secret.h"
#include "format/pgp/key/signature.h"

/* With more, the list would pass gpg's limit of 10,000 bytes of subpackets. */
enum {
    NAMED_RECIPIENTS_MAX = 400
};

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
    ru_pgp_hash chosen = RU_PGP_SHA256;
    for (size_t i = preferred.length; i-- > 0;) {
        if (preferred.data[i] == RU_PGP_SHA256) {
            return RU_PGP_SHA256;
        }
        if (preferred.data[i] > RU_PGP_SHA256 && preferred.data[i] <= RU_PGP_SHA224 &&
            ru_pgp_hash_suits((ru_pgp_hash)preferred.data[i], key)) {
            chosen = (ru_pgp_hash)preferred.data[i];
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
    *signer = (ru_pgp_signer){key, choose_hash(cert->preferences.hashes, key)};
    return RSAUTL_OK;
}

void ru_pgp_one_pass_put(ru_buffer *out, const ru_pgp_signer *signer)
{
    uint8_t body[5 + RU_PGP_KEY_ID_SIZE] = {RU_PGP_ONE_PASS_VERSION, RU_PGP_SIGNS_BINARY,
                                            (uint8_t)signer->hash, (uint8_t)signer->key->algorithm};
    memcpy(body + 4, ru_pgp_key_id(signer->key).data, RU_PGP_KEY_ID_SIZE);
    body[sizeof body - 1] = 1; /* no other one-pass packet follows */
    ru_pgp_packet_put_span(out, RU_PGP_TAG_ONE_PASS, (ru_span){body, sizeof body});
}

rsautl_status ru_pgp_sign(const ru_pgp_signer *signer, const EVP_MD_CTX *data,
                          const ru_pgp_recipient *recipients, size_t count, ru_buffer *out,
                          rsautl_error *err)
{
    ru_pgp_statement statement = {signer->key, RU_PGP_SIGNS_BINARY, signer->hash, {0}};
    for (size_t i = 0; i < count && count <= NAMED_RECIPIENTS_MAX; i++) {
        ru_pgp_subpacket_put_fingerprint(&statement.subpackets, RU_PGP_SUB_RECIPIENT,
                                         &recipients[i].primary);
    }
    const rsautl_status status = ru_pgp_signature_put(out, &statement, data, err);
    ru_buffer_free(&statement.subpackets);
    return status;
}

rsautl_status ru_pgp_sign_parts(const ru_pgp_signer *signer, const ru_span *parts, size_t count,
                                ru_buffer *out, rsautl_error *err)
{
    EVP_MD_CTX *data = NULL;
    RU_TRY(ru_pgp_hash_start_with(signer->hash, parts, count, &data, err));
    const rsautl_status status = ru_pgp_sign(signer, data, NULL, 0, out, err);
    EVP_MD_CTX_free(data);
    return status;
}
