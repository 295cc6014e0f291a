#include "rsa/evp.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/rsa.h>
#include <stdlib.h>

#include "base/memory.h"
#include "rsa/context.h"

struct ru_rsa_evp {
    const ru_rsa *rsa;
    EVP_PKEY_CTX *context;
    ru_rsa_label label;
    uint8_t block[RU_RSA_BLOCK_MAX];
    uint8_t plain[RU_RSA_BLOCK_MAX]; /* OpenSSL asks for room for a whole block */
};

static bool start(EVP_PKEY_CTX *context, const ru_rsa *rsa)
{
    const char *hash = rsa->hash == RU_RSA_SHA1 ? "SHA1" : "SHA256";
    const int started = rsa->direction == RU_RSA_ENCRYPT ? EVP_PKEY_encrypt_init(context)
                                                         : EVP_PKEY_decrypt_init(context);
    return started > 0 && EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_OAEP_PADDING) > 0 &&
           EVP_PKEY_CTX_set_rsa_oaep_md_name(context, hash, NULL) > 0 &&
           EVP_PKEY_CTX_set_rsa_mgf1_md_name(context, hash, NULL) > 0;
}

rsautl_status ru_rsa_evp_new(const ru_rsa *rsa, ru_rsa_evp **evp, rsautl_error *err)
{
    ru_rsa_evp *made = calloc(1, sizeof *made);
    if (!made) {
        return RU_FAIL_MEMORY(err);
    }
    made->rsa = rsa;
    /* Threads that share a key take turns at its blinding factors. */
    EVP_PKEY *copy = EVP_PKEY_dup(rsa->key->pkey);
    made->context = copy ? EVP_PKEY_CTX_new_from_pkey(NULL, copy, NULL) : NULL;
    EVP_PKEY_free(copy);
    if (!made->context || !start(made->context, rsa)) {
        ru_rsa_evp_free(made);
        return RU_FAIL_OPENSSL(err, "cannot prepare the RSA key");
    }
    *evp = made;
    return RSAUTL_OK;
}

void ru_rsa_evp_free(ru_rsa_evp *evp)
{
    if (evp) {
        EVP_PKEY_CTX_free(evp->context);
        ru_free_wiped(evp, sizeof *evp);
    }
}

/* OpenSSL frees its copy of a label without wiping it. */
static void wipe_label(const ru_rsa_evp *evp)
{
    unsigned char *copy = NULL;
    const int length = EVP_PKEY_CTX_get0_rsa_oaep_label(evp->context, &copy);
    if (length > 0 && copy) {
        ru_wipe(copy, (size_t)length);
    }
}

static bool set_label(ru_rsa_evp *evp, const ru_rsa_label *label)
{
    evp->label = *label;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_ASYM_CIPHER_PARAM_OAEP_LABEL, evp->label.bytes, label->length),
        OSSL_PARAM_END};
    return EVP_PKEY_CTX_set_params(evp->context, params) > 0;
}

rsautl_status ru_rsa_evp_encrypt(ru_rsa_evp *evp, const ru_rsa_message *message, uint8_t *block,
                                 rsautl_error *err)
{
    const uint8_t *data = message->data.length > 0 ? message->data.data : evp->plain;
    size_t length = evp->rsa->block_size;
    const bool done =
        set_label(evp, &message->label) &&
        EVP_PKEY_encrypt(evp->context, block, &length, data, message->data.length) > 0;
    wipe_label(evp);
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot encrypt with RSA");
}

/* Tells a bad block from a lack of memory, which must not be reported as damage. */
static bool padding_was_wrong(void)
{
    bool wrong = false;
    for (unsigned long code = ERR_get_error(); code != 0; code = ERR_get_error()) {
        wrong |=
            ERR_GET_LIB(code) == ERR_LIB_RSA && ERR_GET_REASON(code) == RSA_R_OAEP_DECODING_ERROR;
    }
    return wrong;
}

rsautl_status ru_rsa_evp_decrypt(ru_rsa_evp *evp, const uint8_t *block, ru_rsa_opening *opening,
                                 uint8_t *payload, rsautl_error *err)
{
    const size_t size = evp->rsa->block_size;
    const bool in_range = ru_rsa_in_range(evp->rsa, block);
    ru_rsa_admit(evp->rsa, block, evp->block);
    ru_rsa_refuse(opening);
    for (uint8_t i = 0; i < opening->label_count && !opening->valid; i++) {
        size_t length = size;
        const bool opened =
            set_label(evp, &opening->labels[i]) &&
            EVP_PKEY_decrypt(evp->context, evp->plain, &length, evp->block, size) > 0;
        wipe_label(evp);
        if (opened && in_range) {
            opening->valid = true;
            opening->label = i;
            opening->length = length;
            memcpy(payload, evp->plain, length);
        } else if (!opened && !padding_was_wrong()) {
            return RU_FAIL_OPENSSL(err, "cannot decrypt with RSA");
        }
    }
    return RSAUTL_OK;
}
