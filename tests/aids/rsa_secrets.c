/*
 * For valgrind: encrypts and decrypts on the tuned path, with the key, the messages and the
 * labels marked undefined. The library marks its random numbers itself. Last, it branches on a
 * secret, which valgrind must report.
 */
#include <stdio.h>

#include "base/ct.h"
#include "rsa/private.h"
#include "support/rsa.h"

#define BLOCKS 4

static test_rng rng;
static uint8_t blocks[BLOCKS * RU_RSA_BLOCK_MAX];
static uint8_t payloads[BLOCKS * RU_RSA_BLOCK_MAX];

static test_rsa open_secret(const ru_key *key, const ru_backend *backend)
{
    const test_rsa opened = test_rsa_open(key, RU_RSA_SHA256, RU_RSA_DECRYPT, backend);
    for (size_t i = 0; i < opened.rsa->factor_count; i++) {
        ru_rsa_factor *factor = &opened.rsa->factors[i];
        RU_CLASSIFY(factor->prime, factor->length);
        RU_CLASSIFY(factor->exponent, factor->length);
        RU_CLASSIFY(factor->coefficient, factor->length);
    }
    return opened;
}

/* One block under each label, one under neither, and one out of range. */
static void round_trip(const ru_key *key, const ru_backend *backend)
{
    test_rsa encrypting = test_rsa_open(key, RU_RSA_SHA256, RU_RSA_ENCRYPT, backend);
    test_rsa decrypting = open_secret(key, backend);
    uint8_t data[40];
    ru_rsa_message messages[BLOCKS];
    ru_rsa_opening openings[BLOCKS];
    test_random_fill(&rng, data, sizeof data);
    RU_CLASSIFY(data, sizeof data);
    for (size_t i = 0; i < BLOCKS; i++) {
        messages[i] = (ru_rsa_message){{data, sizeof data}, test_rsa_label(&rng, RU_RSA_LABEL_MAX)};
        RU_CLASSIFY(messages[i].label.bytes, RU_RSA_LABEL_MAX);
    }
    for (size_t i = 0; i < BLOCKS; i++) {
        openings[i] =
            (ru_rsa_opening){.labels = {messages[0].label, messages[1].label}, .label_count = 2};
    }
    assert_ok(ru_rsa_encrypt(encrypting.worker, messages, BLOCKS, blocks, &err));
    blocks[3 * decrypting.rsa->block_size] = 0xff;
    RU_DECLASSIFY(data, sizeof data);

    /* The second call squares the blinding factors that the first one drew. */
    for (size_t call = 0; call < 2; call++) {
        assert_ok(ru_rsa_decrypt(decrypting.worker, blocks, BLOCKS, openings, payloads, &err));
        require(openings[0].valid && openings[1].label == 1);
        require(!openings[2].valid && !openings[3].valid);
        require(memcmp(payloads, data, sizeof data) == 0);
    }
    test_rsa_close(&encrypting);
    test_rsa_close(&decrypting);
}

/* What Manger's attack needs: a branch on the first byte of a root. */
static void leak_a_root(const ru_key *key, const ru_backend *backend)
{
    test_rsa decrypting = open_secret(key, backend);
    ru_rng *generator = NULL;
    ru_rsa_private *op = NULL;
    assert_ok(ru_rng_new(&generator, &err));
    assert_ok(ru_rsa_private_new(decrypting.rsa, &op, &err));
    blocks[1] = 1;
    assert_ok(ru_rsa_private_apply(op, generator, blocks, 1, &err));
    if (blocks[0] != 0) {
        puts("the first byte is not zero");
    }
    ru_rsa_private_free(op);
    ru_rng_free(generator);
    test_rsa_close(&decrypting);
}

int main(void)
{
#ifndef RU_HAVE_VALGRIND
    return 77;
#endif
    ru_key *key = test_rsa_key("rsa/1024-five.der");
    round_trip(key, test_rsa_fastest());
    fputs("planting a leak\n", stderr);
    leak_a_root(key, test_rsa_fastest());
    ru_key_free(key);
    return 0;
}
