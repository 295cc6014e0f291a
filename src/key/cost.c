#include "key/cost.h"

#include <inttypes.h>

static uint64_t value_of(const ASN1_INTEGER *number)
{
    uint64_t value = 0;
    return ASN1_INTEGER_get_uint64(&value, number) == 1 ? value : UINT64_MAX;
}

static rsautl_status spend(uint64_t rounds, uint64_t *spent, rsautl_error *err)
{
    if (rounds > RU_KEY_ROUNDS_MAX - *spent) {
        return RU_FAIL_HINT(
            err, RSAUTL_ERR_KEY, "if that is intended, lock it anew with 'openssl pkey -aes256'",
            "its passphrase takes more than %" PRIu64 " rounds of hashing", RU_KEY_ROUNDS_MAX);
    }
    *spent += rounds;
    return RSAUTL_OK;
}

rsautl_status ru_key_spend_rounds(const ASN1_INTEGER *rounds, uint64_t *spent, rsautl_error *err)
{
    return spend(rounds != NULL ? value_of(rounds) : 1, spent, err);
}

static rsautl_status spend_on_scrypt(const SCRYPT_PARAMS *scrypt, uint64_t *spent,
                                     rsautl_error *err)
{
    const uint64_t n = value_of(scrypt->costParameter);
    const uint64_t r = value_of(scrypt->blockSize);
    const uint64_t p = value_of(scrypt->parallelizationParameter);
    /*
     * With no output, this call only checks the numbers. Once it passes, n * r * p cannot overflow.
     */
    if (EVP_PBE_scrypt(NULL, 0, NULL, 0, n, r, p, 0, NULL, 0) != 1) {
        return RU_FAIL(err, RSAUTL_ERR_KEY,
                       "its passphrase takes more memory for scrypt than OpenSSL allows");
    }
    return spend(n * r * p, spent, err);
}

/* Parameters that do not parse cost nothing, since OpenSSL refuses them too. */
static rsautl_status spend_on_derivation(const X509_ALGOR *function, uint64_t *spent,
                                         rsautl_error *err)
{
    rsautl_status status = RSAUTL_OK;
    if (OBJ_obj2nid(function->algorithm) == NID_id_scrypt) {
        SCRYPT_PARAMS *scrypt =
            ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(SCRYPT_PARAMS), function->parameter);
        status = scrypt != NULL ? spend_on_scrypt(scrypt, spent, err) : status;
        SCRYPT_PARAMS_free(scrypt);
    } else {
        PBKDF2PARAM *pbkdf2 =
            ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(PBKDF2PARAM), function->parameter);
        status = pbkdf2 != NULL ? ru_key_spend_rounds(pbkdf2->iter, spent, err) : status;
        PBKDF2PARAM_free(pbkdf2);
    }
    return status;
}

/* PBES2 and PBMAC1 start with their derivation function, the older schemes with salt and count. */
rsautl_status ru_key_spend_on(const X509_ALGOR *scheme, uint64_t *spent, rsautl_error *err)
{
    PBE2PARAM *modern = ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(PBE2PARAM), scheme->parameter);
    PBEPARAM *old = ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(PBEPARAM), scheme->parameter);
    const rsautl_status status =
        modern != NULL ? spend_on_derivation(modern->keyfunc, spent, err)
                       : ru_key_spend_rounds(old != NULL ? old->iter : NULL, spent, err);
    PBE2PARAM_free(modern);
    PBEPARAM_free(old);
    return status;
}
