#include "format/pgp/algorithm.h"

#include <openssl/err.h>

static const struct {
    const char *name;
    const EVP_MD *(*md)(void);
    uint8_t salt_size; /* RFC 9580, table 23 */
} hashes[] = {
    [RU_PGP_MD5] = {"MD5", EVP_md5, 0},
    [RU_PGP_SHA1] = {"SHA-1", EVP_sha1, 0},
    [RU_PGP_RIPEMD160] = {"RIPEMD-160", EVP_ripemd160, 0},
    [RU_PGP_SHA256] = {"SHA-256", EVP_sha256, 16},
    [RU_PGP_SHA384] = {"SHA-384", EVP_sha384, 24},
    [RU_PGP_SHA512] = {"SHA-512", EVP_sha512, 32},
    [RU_PGP_SHA224] = {"SHA-224", EVP_sha224, 16},
    [RU_PGP_SHA3_256] = {"SHA3-256", EVP_sha3_256, 16},
    [RU_PGP_SHA3_512] = {"SHA3-512", EVP_sha3_512, 32},
};

static bool is_known(ru_pgp_hash hash)
{
    return (size_t)hash < RU_COUNT(hashes) && hashes[hash].name != NULL;
}

/* OpenSSL before 3.0.7 has RIPEMD-160 only in its legacy provider, which we do not load. */
static bool has_ripemd160(void)
{
    EVP_MD *md = EVP_MD_fetch(NULL, "RIPEMD160", NULL);
    const bool found = md != NULL;
    EVP_MD_free(md);
    ERR_clear_error();
    return found;
}

const EVP_MD *ru_pgp_hash_md(ru_pgp_hash hash)
{
    const bool usable = is_known(hash) && (hash != RU_PGP_RIPEMD160 || has_ripemd160());
    return usable ? hashes[hash].md() : NULL;
}

const char *ru_pgp_hash_name(ru_pgp_hash hash)
{
    return is_known(hash) ? hashes[hash].name : "an unknown hash";
}

uint8_t ru_pgp_salt_size(ru_pgp_hash hash)
{
    return is_known(hash) ? hashes[hash].salt_size : 0;
}

rsautl_status ru_pgp_hash_start_with(ru_pgp_hash hash, const ru_pgp_salt *salt,
                                     const ru_span *parts, size_t count, EVP_MD_CTX **state,
                                     rsautl_error *err)
{
    RU_TRY(ru_hash_start(ru_pgp_hash_md(hash), state, err));
    rsautl_status status =
        salt != NULL ? ru_hash_add(*state, ru_pgp_salt_span(salt), err) : RSAUTL_OK;
    for (size_t i = 0; status == RSAUTL_OK && i < count; i++) {
        status = ru_hash_add(*state, parts[i], err);
    }
    if (status != RSAUTL_OK) {
        EVP_MD_CTX_free(*state);
        *state = NULL;
    }
    return status;
}
