#include <ctype.h>
#include <stdio.h>

#include "base/libgcrypt.h"
#include "cipher/cipher.h"

static const ru_cipher_info ciphers[] = {
    {"aes128", RSAUTL_CIPHER_AES128, GCRY_CIPHER_AES128, 16, 16},
    {"aes192", RSAUTL_CIPHER_AES192, GCRY_CIPHER_AES192, 24, 16},
    {"aes256", RSAUTL_CIPHER_AES256, GCRY_CIPHER_AES256, 32, 16},
    {"camellia128", RSAUTL_CIPHER_CAMELLIA128, GCRY_CIPHER_CAMELLIA128, 16, 16},
    {"camellia192", RSAUTL_CIPHER_CAMELLIA192, GCRY_CIPHER_CAMELLIA192, 24, 16},
    {"camellia256", RSAUTL_CIPHER_CAMELLIA256, GCRY_CIPHER_CAMELLIA256, 32, 16},
    {"twofish", RSAUTL_CIPHER_TWOFISH, GCRY_CIPHER_TWOFISH, 32, 16},
    {"3des", RSAUTL_CIPHER_3DES, GCRY_CIPHER_3DES, 24, 8},
    {"blowfish", RSAUTL_CIPHER_BLOWFISH, GCRY_CIPHER_BLOWFISH, 16, 8},
    {"cast5", RSAUTL_CIPHER_CAST5, GCRY_CIPHER_CAST5, 16, 8},
    {"idea", RSAUTL_CIPHER_IDEA, GCRY_CIPHER_IDEA, 16, 8},
};

const ru_cipher_info *ru_cipher_at(size_t index)
{
    return index < RU_COUNT(ciphers) ? &ciphers[index] : NULL;
}

const ru_cipher_info *ru_cipher_by_id(unsigned id)
{
    for (size_t i = 0; i < RU_COUNT(ciphers); i++) {
        if ((unsigned)ciphers[i].id == id) {
            return &ciphers[i];
        }
    }
    return NULL;
}

bool ru_cipher_available(const ru_cipher_info *info)
{
    /* If libgcrypt cannot start, the cipher is not to blame, and ru_cipher_new names the cause. */
    rsautl_error ignored;
    return info != NULL &&
           (ru_gcrypt_start(&ignored) != RSAUTL_OK || gcry_cipher_test_algo(info->algorithm) == 0);
}

static bool matches(const char *typed, const char *name)
{
    for (; *typed != '\0'; typed++) {
        if (*typed != '-' && tolower((unsigned char)*typed) != *name++) {
            return false;
        }
    }
    return *name == '\0';
}

const ru_cipher_info *ru_cipher_by_name(const char *name)
{
    for (size_t i = 0; i < RU_COUNT(ciphers); i++) {
        if (matches(name, ciphers[i].name)) {
            return &ciphers[i];
        }
    }
    return matches(name, "aes") ? ru_cipher_by_id(RSAUTL_CIPHER_AES128) : NULL;
}

rsautl_status rsautl_cipher_find(const char *name, rsautl_cipher *cipher, rsautl_error *err)
{
    const ru_cipher_info *found = ru_cipher_by_name(name);
    if (found != NULL) {
        *cipher = found->id;
        return RSAUTL_OK;
    }
    rsautl_error_set(err, RSAUTL_ERR_USAGE, "the ciphers are", "unknown cipher '%s'", name);
    for (size_t i = 0; i < RU_COUNT(ciphers); i++) {
        const size_t used = strlen(err->hint);
        snprintf(err->hint + used, sizeof err->hint - used, "%s %s", i > 0 ? "," : "",
                 ciphers[i].name);
    }
    return RSAUTL_ERR_USAGE;
}
