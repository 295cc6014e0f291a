/* The groups of RFC 3526 and RFC 7919. Their primes come from OpenSSL. */
#include "prime/named.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <strings.h>

#include "base/bytes.h"
#include "prime/number.h"

typedef struct named_group {
    const char *name;
    const char *openssl_name;
    size_t bits;
} named_group;

/* RFC 3526 comes first, by size, and no later group is larger than its last. */
static const named_group groups[] = {
    {"modp1536", "modp_1536", 1536},  {"modp2048", "modp_2048", 2048},
    {"modp3072", "modp_3072", 3072},  {"modp4096", "modp_4096", 4096},
    {"modp6144", "modp_6144", 6144},  {"modp8192", "modp_8192", 8192},
    {"ffdhe2048", "ffdhe2048", 2048}, {"ffdhe3072", "ffdhe3072", 3072},
    {"ffdhe4096", "ffdhe4096", 4096}, {"ffdhe6144", "ffdhe6144", 6144},
    {"ffdhe8192", "ffdhe8192", 8192},
};

static rsautl_status load_prime(const named_group *named, rsautl_number *p, rsautl_error *err)
{
    EVP_PKEY_CTX *maker = EVP_PKEY_CTX_new_from_name(NULL, "DH", NULL);
    EVP_PKEY *parameters = NULL;
    BIGNUM *prime = NULL;
    const bool loaded = maker != NULL && EVP_PKEY_paramgen_init(maker) > 0 &&
                        EVP_PKEY_CTX_set_group_name(maker, named->openssl_name) > 0 &&
                        EVP_PKEY_paramgen(maker, &parameters) > 0 &&
                        EVP_PKEY_get_bn_param(parameters, OSSL_PKEY_PARAM_FFC_P, &prime) &&
                        ru_number_from_bn(p, prime);
    BN_free(prime);
    EVP_PKEY_free(parameters);
    EVP_PKEY_CTX_free(maker);
    return loaded ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot load a named group");
}

const char *rsautl_group_name(size_t index)
{
    return index < RU_COUNT(groups) ? groups[index].name : NULL;
}

const char *rsautl_group_at_least(size_t bits)
{
    for (size_t i = 0; i < RU_COUNT(groups); i++) {
        if (groups[i].bits >= bits) {
            return groups[i].name;
        }
    }
    return NULL;
}

rsautl_status rsautl_group_named(const char *name, rsautl_group *group, rsautl_error *err)
{
    for (size_t i = 0; i < RU_COUNT(groups); i++) {
        if (strcasecmp(name, groups[i].name) == 0 ||
            strcasecmp(name, groups[i].openssl_name) == 0) {
            RU_TRY(load_prime(&groups[i], &group->p, err));
            ru_number_halve(&group->q, &group->p);
            group->g = (rsautl_number){1, {2}};
            return RSAUTL_OK;
        }
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "safeprime --list-groups lists the names",
                        "no group is named '%s'", name);
}

rsautl_status ru_group_identify(const rsautl_number *p, const char **name, rsautl_error *err)
{
    *name = NULL;
    for (size_t i = 0; i < RU_COUNT(groups) && *name == NULL; i++) {
        if (groups[i].bits == ru_number_bits(p)) {
            rsautl_number known;
            RU_TRY(load_prime(&groups[i], &known, err));
            *name = ru_number_equal(p, &known) ? groups[i].name : NULL;
        }
    }
    return RSAUTL_OK;
}
