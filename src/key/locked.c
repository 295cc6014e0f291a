#include "key/locked.h"

#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>

#include "base/ui.h"
#include "key/cost.h"

typedef struct lock {
    /* One of these three is set. */
    X509_SIG *pkcs8;
    PKCS12 *pkcs12;
    const ru_key_blob *pem;

    ru_key_contents *contents;
} lock;

/* The trial of one passphrase on a file. For PKCS#12 an empty passphrase differs from NULL. */
typedef struct attempt {
    const char *passphrase;
    int length;
    ru_key_contents *contents;
    uint64_t spent;
    bool wrong;
} attempt;

static bool recognise(const ru_key_blob *blob, lock *found)
{
    if (blob->headers.length > 0 && strstr((const char *)blob->headers.data, "DEK-Info") != NULL) {
        found->pem = blob;
        return true;
    }
    const uint8_t *next = blob->der.data;
    found->pkcs8 = d2i_X509_SIG(NULL, &next, (long)blob->der.length);
    next = blob->der.data;
    found->pkcs12 = d2i_PKCS12(NULL, &next, (long)blob->der.length);
    return found->pkcs8 != NULL || found->pkcs12 != NULL;
}

static void clear_lock(const lock *found)
{
    X509_SIG_free(found->pkcs8);
    PKCS12_free(found->pkcs12);
}

bool ru_key_is_locked(const ru_key_blob *blob)
{
    lock found = {0};
    const bool is_locked = recognise(blob, &found);
    clear_lock(&found);
    return is_locked;
}

static int lend_passphrase(char *buffer, int capacity, int writing, void *context)
{
    const attempt *trial = context;
    (void)writing;
    if (trial->length > capacity) {
        return -1;
    }
    memcpy(buffer, trial->passphrase, (size_t)trial->length);
    return trial->length;
}

static rsautl_status open_pem(const ru_key_blob *blob, attempt *trial, rsautl_error *err)
{
    EVP_CIPHER_INFO cipher;
    if (PEM_get_EVP_CIPHER_INFO((char *)blob->headers.data, &cipher) != 1) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "its DEK-Info is damaged or names an unknown cipher");
    }
    ru_buffer plain = {0};
    ru_buffer_put_span(&plain, ru_buffer_span(&blob->der));
    rsautl_status status = ru_buffer_check(&plain, err);
    long length = (long)plain.length;
    bool added = false;
    if (status == RSAUTL_OK &&
        PEM_do_header(&cipher, plain.data, &length, lend_passphrase, trial) == 1) {
        status =
            ru_key_add_der(trial->contents, (ru_span){plain.data, (size_t)length}, &added, err);
    }
    trial->wrong = !added;
    ru_buffer_free(&plain);
    return status;
}

static rsautl_status open_pkcs8(const X509_SIG *pkcs8, attempt *trial, rsautl_error *err)
{
    const X509_ALGOR *scheme = NULL;
    X509_SIG_get0(pkcs8, &scheme, NULL);
    RU_TRY(ru_key_spend_on(scheme, &trial->spent, err));
    PKCS8_PRIV_KEY_INFO *plain = PKCS8_decrypt(pkcs8, trial->passphrase, trial->length);
    if (plain == NULL) {
        trial->wrong = true;
        return RSAUTL_OK;
    }
    EVP_PKEY *pkey = EVP_PKCS82PKEY(plain);
    PKCS8_PRIV_KEY_INFO_free(plain);
    return ru_key_add_pkey(trial->contents, pkey, true, err);
}

static rsautl_status open_bag(const PKCS12_SAFEBAG *bag, attempt *trial, rsautl_error *err)
{
    switch (PKCS12_SAFEBAG_get_nid(bag)) {
    case NID_pkcs8ShroudedKeyBag:
        return open_pkcs8(PKCS12_SAFEBAG_get0_pkcs8(bag), trial, err);
    case NID_keyBag:
        return ru_key_add_pkey(trial->contents, EVP_PKCS82PKEY(PKCS12_SAFEBAG_get0_p8inf(bag)),
                               true, err);
    case NID_certBag:
        return ru_key_add_certificate(trial->contents, PKCS12_SAFEBAG_get1_cert(bag), err);
    default:
        return RSAUTL_OK;
    }
}

static rsautl_status open_safe(PKCS7 *safe, attempt *trial, rsautl_error *err)
{
    STACK_OF(PKCS12_SAFEBAG) *bags = NULL;
    if (PKCS7_type_is_encrypted(safe) && safe->d.encrypted != NULL) {
        RU_TRY(ru_key_spend_on(safe->d.encrypted->enc_data->algorithm, &trial->spent, err));
        bags = PKCS12_unpack_p7encdata(safe, trial->passphrase, trial->length);
    } else if (PKCS7_type_is_data(safe) && safe->d.data != NULL) {
        bags = PKCS12_unpack_p7data(safe);
    }
    trial->wrong = bags == NULL;
    rsautl_status status = RSAUTL_OK;
    for (int i = 0; status == RSAUTL_OK && !trial->wrong && i < sk_PKCS12_SAFEBAG_num(bags); i++) {
        status = open_bag(sk_PKCS12_SAFEBAG_value(bags, i), trial, err);
    }
    sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free);
    return status;
}

/* PKCS12_parse would neither bound the work nor show a second key. */
static rsautl_status open_pkcs12(PKCS12 *pkcs12, attempt *trial, rsautl_error *err)
{
    if (PKCS12_mac_present(pkcs12)) {
        const X509_ALGOR *scheme = NULL;
        const ASN1_INTEGER *rounds = NULL;
        PKCS12_get0_mac(NULL, &scheme, NULL, &rounds, pkcs12);
        RU_TRY(ru_key_spend_rounds(rounds, &trial->spent, err));
        RU_TRY(ru_key_spend_on(scheme, &trial->spent, err));
        if (PKCS12_verify_mac(pkcs12, trial->passphrase, trial->length) != 1) {
            trial->wrong = true;
            return RSAUTL_OK;
        }
    }
    STACK_OF(PKCS7) *safes = PKCS12_unpack_authsafes(pkcs12);
    rsautl_status status =
        safes != NULL ? RSAUTL_OK : RU_FAIL(err, RSAUTL_ERR_KEY, "the PKCS#12 file is damaged");
    for (int i = 0; status == RSAUTL_OK && !trial->wrong && i < sk_PKCS7_num(safes); i++) {
        status = open_safe(sk_PKCS7_value(safes, i), trial, err);
    }
    sk_PKCS7_pop_free(safes, PKCS7_free);
    if (trial->wrong) {
        ru_key_contents_clear(trial->contents);
    }
    return status;
}

static rsautl_status try_passphrase(void *context, ru_span passphrase, bool *opened,
                                    rsautl_error *err)
{
    const lock *found = context;
    attempt trial = {(const char *)passphrase.data, (int)passphrase.length, found->contents, 0,
                     false};
    RU_TRY(found->pem != NULL     ? open_pem(found->pem, &trial, err)
           : found->pkcs8 != NULL ? open_pkcs8(found->pkcs8, &trial, err)
                                  : open_pkcs12(found->pkcs12, &trial, err));
    *opened = !trial.wrong;
    return RSAUTL_OK;
}

static rsautl_status unlock(lock *found, const char *name, const rsautl_ui *ui, rsautl_error *err)
{
    /* PKCS#12 is often made without a passphrase, which is either an empty one or NULL. */
    const ru_span unset[] = {RU_SPAN_LITERAL(""), {NULL, 0}};
    bool opened = false;
    for (size_t i = 0; found->pkcs12 != NULL && !opened && i < RU_COUNT(unset); i++) {
        RU_TRY(try_passphrase(found, unset[i], &opened, err));
    }
    return opened ? RSAUTL_OK : ru_unlock(ui, name, try_passphrase, found, err);
}

rsautl_status ru_key_unlock(const ru_key_blob *blob, const char *name, const rsautl_ui *ui,
                            ru_key_contents *contents, rsautl_error *err)
{
    lock found = {.contents = contents};
    if (!recognise(blob, &found)) {
        return RU_FAIL_MEMORY(err);
    }
    /*
     * Old files use RC2 or DES from the legacy provider. It finds only the hashes of providers that
     * were started before it, so start the default one first.
     */
    OSSL_PROVIDER_available(NULL, "default");
    OSSL_PROVIDER *legacy = OSSL_PROVIDER_try_load(NULL, "legacy", 1);
    const rsautl_status status = unlock(&found, name, ui, err);
    if (legacy != NULL) {
        OSSL_PROVIDER_unload(legacy);
    } else if (status == RSAUTL_ERR_KEY && err->hint[0] == '\0') {
        rsautl_error_hint(err, "an old file may need OpenSSL's legacy provider, which is missing");
    }
    clear_lock(&found);
    return status;
}
