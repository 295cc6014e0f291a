#include "support/rsa.h"

#include <openssl/rsa.h>

#include "rsa/context.h"

ru_key *test_rsa_key(const char *path)
{
    ru_buffer file = test_fixture(path);
    const uint8_t *der = file.data;
    EVP_PKEY *pkey = d2i_PrivateKey(EVP_PKEY_RSA, NULL, &der, (long)file.length);
    require(pkey);
    ru_key *key = NULL;
    assert_ok(ru_key_from_pkey(pkey, path, &key, &err));
    EVP_PKEY_free(pkey);
    ru_buffer_free(&file);
    return key;
}

const ru_backend *test_rsa_fastest(void)
{
    const test_backend *last = test_backends();
    while (last[1].name) {
        last++;
    }
    return last->backend;
}

test_rsa test_rsa_open(const ru_key *key, ru_rsa_hash hash, ru_rsa_direction direction,
                       const ru_backend *backend)
{
    test_rsa opened = {0};
    assert_ok(ru_rsa_new(key, hash, direction, RSAUTL_BACKEND_OPENSSL, &opened.rsa, &err));
    if (backend->id != RSAUTL_BACKEND_OPENSSL) {
        require(direction == RU_RSA_ENCRYPT || ru_rsa_read_factors(opened.rsa));
        opened.rsa->backend = backend;
        opened.rsa->tuned_from = 0;
    }
    assert_ok(ru_rsa_worker_new(opened.rsa, &opened.worker, &err));
    return opened;
}

void test_rsa_close(test_rsa *opened)
{
    ru_rsa_worker_free(opened->worker);
    ru_rsa_free(opened->rsa);
}

void test_rsa_raw(const ru_key *key, ru_rsa_direction direction, const uint8_t *in, uint8_t *out)
{
    const bool encrypts = direction == RU_RSA_ENCRYPT;
    const size_t size = ru_div_up(key->bits, 8);
    size_t length = size;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key->pkey, NULL);
    require(context && (encrypts ? EVP_PKEY_encrypt_init : EVP_PKEY_decrypt_init)(context) > 0);
    require(EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) > 0);
    require((encrypts ? EVP_PKEY_encrypt : EVP_PKEY_decrypt)(context, out, &length, in, size) > 0);
    require(length == size);
    EVP_PKEY_CTX_free(context);
}

ru_rsa_label test_rsa_label(test_rng *rng, size_t length)
{
    ru_rsa_label label = {.length = (uint8_t)length};
    test_random_fill(rng, label.bytes, length);
    return label;
}
