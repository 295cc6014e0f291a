#include "format/pgp/key/cert.h"

#include "base/ui.h"
#include "rsautl/format.h"

static const uint8_t default_ciphers[] = {
    RSAUTL_CIPHER_AES256,      RSAUTL_CIPHER_AES192,      RSAUTL_CIPHER_AES128,
    RSAUTL_CIPHER_TWOFISH,     RSAUTL_CIPHER_CAMELLIA256, RSAUTL_CIPHER_CAMELLIA192,
    RSAUTL_CIPHER_CAMELLIA128, RSAUTL_CIPHER_3DES,        RSAUTL_CIPHER_CAST5,
    RSAUTL_CIPHER_BLOWFISH,    RSAUTL_CIPHER_IDEA};
static const uint8_t default_hashes[] = {RU_PGP_SHA256, RU_PGP_SHA512, RU_PGP_SHA384,
                                         RU_PGP_SHA224};
static const uint8_t default_compressions[] = {RU_PGP_ZLIB, RU_PGP_ZIP, RU_PGP_BZIP2,
                                               RU_PGP_UNCOMPRESSED};

const ru_pgp_preferences ru_pgp_default_preferences = {
    .ciphers = {default_ciphers, sizeof default_ciphers},
    .hashes = {default_hashes, sizeof default_hashes},
    .compressions = {default_compressions, sizeof default_compressions},
    .ocb = true};

ru_pgp_cert *ru_pgp_cert_issuer(ru_pgp_cert *cert, ru_span issuer)
{
    while (cert != NULL && !ru_pgp_may_be_issuer(cert->primary, issuer)) {
        cert = cert->next;
    }
    return cert;
}

ru_pgp_key *ru_pgp_cert_subkey(const ru_pgp_cert *cert, ru_span body)
{
    ru_pgp_key *key = cert->primary->next;
    while (key != NULL && !ru_span_starts_with(body, key->body)) {
        key = key->next;
    }
    return key;
}

void ru_pgp_cert_warn_if_maybe_revoked(const ru_pgp_cert *cert, const rsautl_ui *ui)
{
    if (cert->has_unchecked_revocation) {
        ru_warn(ui, cert->file,
                "key %s may be revoked: it carries a revocation that cannot be checked without "
                "the revoker's key or hash",
                cert->primary->description);
    }
}
