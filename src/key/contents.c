#include "key/contents.h"

#include <openssl/decoder.h>

static void free_item(const ru_key_item *item)
{
    EVP_PKEY_free(item->pkey);
    X509_free(item->certificate);
}

static rsautl_status add_item(ru_key_contents *contents, ru_key_item item, rsautl_error *err)
{
    if (item.pkey != NULL && contents->count < RU_KEY_ITEMS_MAX) {
        contents->items[contents->count++] = item;
        return RSAUTL_OK;
    }
    const bool is_unknown = item.pkey == NULL;
    free_item(&item);
    return is_unknown ? RU_FAIL(err, RSAUTL_ERR_KEY, "holds a key that is damaged or not RSA")
                      : RU_FAIL(err, RSAUTL_ERR_KEY, "holds more than %d keys and certificates",
                                RU_KEY_ITEMS_MAX);
}

rsautl_status ru_key_add_pkey(ru_key_contents *contents, EVP_PKEY *pkey, bool is_private,
                              rsautl_error *err)
{
    return add_item(contents, (ru_key_item){pkey, NULL, is_private}, err);
}

rsautl_status ru_key_add_certificate(ru_key_contents *contents, X509 *certificate,
                                     rsautl_error *err)
{
    EVP_PKEY *pkey = certificate != NULL ? X509_get_pubkey(certificate) : NULL;
    return add_item(contents, (ru_key_item){pkey, certificate, false}, err);
}

static EVP_PKEY *decode(ru_span der, const char *type, int selection)
{
    EVP_PKEY *pkey = NULL;
    OSSL_DECODER_CTX *decoder =
        OSSL_DECODER_CTX_new_for_pkey(&pkey, "DER", NULL, type, selection, NULL, NULL);
    if (decoder != NULL) {
        OSSL_DECODER_from_data(decoder, &der.data, &der.length);
    }
    OSSL_DECODER_CTX_free(decoder);
    return pkey;
}

rsautl_status ru_key_add_der(ru_key_contents *contents, ru_span der, bool *added, rsautl_error *err)
{
    /* RSA goes first: that is quicker, and other decoders take its public key for a DH group. */
    static const struct {
        const char *type;
        int selection;
    } attempts[] = {{"RSA", OSSL_KEYMGMT_SELECT_PRIVATE_KEY},
                    {"RSA", OSSL_KEYMGMT_SELECT_PUBLIC_KEY},
                    {NULL, OSSL_KEYMGMT_SELECT_PRIVATE_KEY},
                    {NULL, OSSL_KEYMGMT_SELECT_PUBLIC_KEY}};
    *added = true;
    const uint8_t *next = der.data;
    X509 *certificate = d2i_X509(NULL, &next, (long)der.length);
    if (certificate != NULL) {
        return ru_key_add_certificate(contents, certificate, err);
    }
    for (size_t i = 0; i < RU_COUNT(attempts); i++) {
        EVP_PKEY *pkey = decode(der, attempts[i].type, attempts[i].selection);
        if (pkey != NULL) {
            return ru_key_add_pkey(contents, pkey,
                                   attempts[i].selection == OSSL_KEYMGMT_SELECT_PRIVATE_KEY, err);
        }
    }
    *added = false;
    return RSAUTL_OK;
}

void ru_key_contents_clear(ru_key_contents *contents)
{
    while (contents->count > 0) {
        free_item(&contents->items[--contents->count]);
    }
}
