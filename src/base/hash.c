#include "base/hash.h"

static rsautl_status check(bool done, rsautl_error *err)
{
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot hash");
}

/* A running hash that has been fed the parts, or NULL. */
static EVP_MD_CTX *start_with(const EVP_MD *md, const ru_span *parts, size_t count)
{
    EVP_MD_CTX *state = EVP_MD_CTX_new();
    bool done = state != NULL && EVP_DigestInit_ex(state, md, NULL) == 1;
    for (size_t i = 0; done && i < count; i++) {
        done = EVP_DigestUpdate(state, parts[i].data, parts[i].length) == 1;
    }
    if (!done) {
        EVP_MD_CTX_free(state);
        return NULL;
    }
    return state;
}

rsautl_status ru_hash_start(const EVP_MD *md, EVP_MD_CTX **state, rsautl_error *err)
{
    *state = start_with(md, NULL, 0);
    return check(*state != NULL, err);
}

rsautl_status ru_hash_add(EVP_MD_CTX *state, ru_span data, rsautl_error *err)
{
    return check(EVP_DigestUpdate(state, data.data, data.length) == 1, err);
}

rsautl_status ru_hash_end(EVP_MD_CTX *state, uint8_t *digest, rsautl_error *err)
{
    return check(EVP_DigestFinal_ex(state, digest, NULL) == 1, err);
}

rsautl_status ru_hash_parts(const EVP_MD *md, const ru_span *parts, size_t count, uint8_t *digest,
                            rsautl_error *err)
{
    EVP_MD_CTX *state = start_with(md, parts, count);
    const bool done = state != NULL && EVP_DigestFinal_ex(state, digest, NULL) == 1;
    EVP_MD_CTX_free(state);
    return check(done, err);
}

rsautl_status ru_shake256(const ru_span *parts, size_t count, uint8_t *out, size_t length,
                          rsautl_error *err)
{
    EVP_MD_CTX *state = start_with(EVP_shake256(), parts, count);
    const bool done = state != NULL && EVP_DigestFinalXOF(state, out, length) == 1;
    EVP_MD_CTX_free(state);
    return check(done, err);
}
