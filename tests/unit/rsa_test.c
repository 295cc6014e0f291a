/* Batch RSA-OAEP on every back end against OpenSSL's own, and the choice between them. */
#include "support/rsa.h"

#include "modexp/kernel.h"

#define MOST_BLOCKS 300

static const char *const key_files[] = {
    "wholesale/test1024.der", "rsa/1024-three.der",   "rsa/1025-e3.der",        "rsa/1031-e64.der",
    "rsa/1279-short-p.der",   "rsa/1288-short-q.der", "wholesale/test2048.der", "rsa/3072.der",
    "wholesale/test4096.der", "rsa/4096-four.der",    "rsa/8192-five.der",
};

static test_rng rng;
static uint8_t data[MOST_BLOCKS][RU_RSA_BLOCK_MAX];
static uint8_t blocks[MOST_BLOCKS * RU_RSA_BLOCK_MAX];
static uint8_t payloads[MOST_BLOCKS * RU_RSA_BLOCK_MAX];
static ru_rsa_message messages[MOST_BLOCKS];
static ru_rsa_opening openings[MOST_BLOCKS];

/* Full, empty and random messages, under labels of every length, in either place of two. */
static void round_trip(const test_rsa *encrypting, const test_rsa *decrypting, size_t count)
{
    const size_t payload_size = ru_rsa_payload_size(encrypting->rsa);
    for (size_t i = 0; i < count; i++) {
        const size_t lengths[] = {payload_size, 0, test_random_below(&rng, payload_size)};
        const size_t label_length = test_random_below(&rng, RU_RSA_LABEL_MAX + 1);
        test_random_fill(&rng, data[i], payload_size);
        messages[i].data = (ru_span){data[i], lengths[i % RU_COUNT(lengths)]};
        messages[i].label = test_rsa_label(&rng, label_length);
        openings[i] = (ru_rsa_opening){.label_count = i % 4 == 0 ? 1 : 2};
        openings[i].labels[0] = openings[i].labels[1] = test_rsa_label(&rng, RU_RSA_LABEL_MAX);
        openings[i].labels[i % 4 == 3] = messages[i].label;
    }
    assert_ok(ru_rsa_encrypt(encrypting->worker, messages, count, blocks, &err));
    assert_ok(ru_rsa_decrypt(decrypting->worker, blocks, count, openings, payloads, &err));
    for (size_t i = 0; i < count; i++) {
        assert_true(openings[i].valid);
        assert_int_equal(openings[i].label, i % 4 == 3);
        assert_int_equal(openings[i].length, messages[i].data.length);
        assert_memory_equal(payloads + i * payload_size, data[i], openings[i].length);
    }
}

static void both_ways(const ru_key *key, ru_rsa_hash hash, const ru_backend *backend, size_t count)
{
    const ru_backend *backends[] = {backend, &ru_backend_openssl};
    for (size_t way = 0; way < 2; way++) {
        test_rsa encrypting = test_rsa_open(key, hash, RU_RSA_ENCRYPT, backends[way]);
        test_rsa decrypting = test_rsa_open(key, hash, RU_RSA_DECRYPT, backends[1 - way]);
        round_trip(&encrypting, &decrypting, count);
        test_rsa_close(&encrypting);
        test_rsa_close(&decrypting);
    }
}

static void every_key_agrees_with_openssl(void **state)
{
    (void)state;
    for (size_t k = 0; k < RU_COUNT(key_files); k++) {
        ru_key *key = test_rsa_key(key_files[k]);
        for (size_t e = 1; test_backends()[e].backend; e++) {
            const test_backend *backend = &test_backends()[e];
            const ru_rsa_hash hash = k % 3 == 2 ? RU_RSA_SHA1 : RU_RSA_SHA256;
            if (!backend->plain) {
                both_ways(key, hash, backend->backend, backend->backend->lanes + 1);
            } else if (key->bits <= 2048) {
                both_ways(key, hash, backend->backend, 4);
            }
        }
        ru_key_free(key);
    }
}

static void any_count_works_on_one_worker(void **state)
{
    (void)state;
    static const size_t counts[] = {0, 1, 2, 17, 3, 8, 1, 15, 16, MOST_BLOCKS};
    ru_key *key = test_rsa_key("rsa/1024-three.der");
    test_rsa ends[2];
    for (ru_rsa_direction d = RU_RSA_ENCRYPT; d <= RU_RSA_DECRYPT; d++) {
        assert_ok(ru_rsa_new(key, RU_RSA_SHA256, d, RSAUTL_BACKEND_AUTO, &ends[d].rsa, &err));
        assert_ok(ru_rsa_worker_new(ends[d].rsa, &ends[d].worker, &err));
        assert_int_equal(ru_rsa_block_size(ends[d].rsa), 128);
        assert_int_equal(ru_rsa_payload_size(ends[d].rsa), 128 - 66);
    }
    for (size_t i = 0; i < RU_COUNT(counts); i++) {
        round_trip(&ends[RU_RSA_ENCRYPT], &ends[RU_RSA_DECRYPT], counts[i]);
    }
    test_rsa_close(&ends[0]);
    test_rsa_close(&ends[1]);
    ru_key_free(key);
}

static int compare_blocks(const void *a, const void *b)
{
    return memcmp(a, b, 128);
}

static void equal_messages_never_give_equal_blocks(void **state)
{
    (void)state;
    ru_key *key = test_rsa_key("wholesale/test1024.der");
    memset(messages, 0, sizeof messages);
    for (size_t e = 0; test_backends()[e].backend; e++) {
        test_rsa encrypting =
            test_rsa_open(key, RU_RSA_SHA256, RU_RSA_ENCRYPT, test_backends()[e].backend);
        for (size_t i = 0; i < MOST_BLOCKS; i += MOST_BLOCKS / 2) {
            assert_ok(ru_rsa_encrypt(encrypting.worker, messages, MOST_BLOCKS / 2, blocks + i * 128,
                                     &err));
        }
        qsort(blocks, MOST_BLOCKS, 128, compare_blocks);
        for (size_t i = 1; i < MOST_BLOCKS; i++) {
            assert_memory_not_equal(blocks + (i - 1) * 128, blocks + i * 128, 128);
        }
        test_rsa_close(&encrypting);
    }
    ru_key_free(key);
}

static void square_wrongly_when_long(const ru_montgomery *m, void *out, const void *a)
{
    const ru_backend *backend = test_rsa_fastest();
    backend->kernel->square(m, out, a);
    if (m->limbs * backend->kernel->limb_bits > 4096) {
        ((uint64_t *)out)[backend->lanes - 1] ^= 1;
    }
}

static void an_backend_that_is_wrong_for_the_key_encrypts_nothing(void **state)
{
    (void)state;
    ru_backend backend = *test_rsa_fastest();
    ru_kernel kernel = *backend.kernel;
    kernel.square = square_wrongly_when_long;
    backend.kernel = &kernel;
    bool right = false;
    assert_ok(ru_backend_self_test(&backend, &right, &err));
    assert_true(right);

    ru_key *key = test_rsa_key("wholesale/test4096.der");
    test_rsa encrypting = test_rsa_open(key, RU_RSA_SHA256, RU_RSA_ENCRYPT, &backend);
    memset(messages, 0, sizeof messages);
    assert_fails(ru_rsa_encrypt(encrypting.worker, messages, 1, blocks, &err), RSAUTL_ERR_SYSTEM,
                 "miscalculates");
    test_rsa_close(&encrypting);
    ru_key_free(key);
}

static void batches_are_whole_vectors(void **state)
{
    (void)state;
    for (size_t k = 0; k < RU_COUNT(key_files); k++) {
        ru_key *key = test_rsa_key(key_files[k]);
        for (ru_rsa_direction d = RU_RSA_ENCRYPT; d <= RU_RSA_DECRYPT; d++) {
            ru_rsa *rsa = NULL;
            const ru_backend *best = NULL;
            assert_ok(ru_backend_get(RSAUTL_BACKEND_AUTO, &best, &err));
            assert_ok(ru_rsa_new(key, RU_RSA_SHA256, d, RSAUTL_BACKEND_AUTO, &rsa, &err));
            assert_int_equal(ru_rsa_backend(rsa), best->id);
            assert_int_equal(ru_rsa_batch_size(rsa) % best->lanes, 0);
            assert_in_range(ru_rsa_batch_size(rsa), rsa->backend ? rsa->tuned_from : 1, 2048);
            ru_rsa_free(rsa);
        }
        ru_key_free(key);
    }
}

static void a_key_with_a_tiny_prime_goes_to_openssl(void **state)
{
    (void)state;
    ru_key *key = test_rsa_key("rsa/1024-tiny-p.der");
    ru_rsa *rsa = NULL;
    assert_ok(ru_rsa_new(key, RU_RSA_SHA256, RU_RSA_DECRYPT, RSAUTL_BACKEND_AUTO, &rsa, &err));
    assert_int_equal(ru_rsa_backend(rsa), RSAUTL_BACKEND_OPENSSL);
    ru_rsa_free(rsa);
    for (rsautl_backend b = RSAUTL_BACKEND_AVX2; rsautl_backend_name(b); b++) {
        rsautl_error reason = {.message = "none of them tiny"};
        const bool runs = rsautl_backend_check(b, &reason) == RSAUTL_OK;
        assert_fails(ru_rsa_new(key, RU_RSA_SHA256, RU_RSA_DECRYPT, b, &rsa, &err),
                     RSAUTL_ERR_SYSTEM, reason.message);
        rsa = NULL;
        assert_int_equal(ru_rsa_new(key, RU_RSA_SHA256, RU_RSA_ENCRYPT, b, &rsa, &err),
                         runs ? RSAUTL_OK : RSAUTL_ERR_SYSTEM);
        ru_rsa_free(rsa);
    }
    ru_key_free(key);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_agrees_with_openssl),
        cmocka_unit_test(any_count_works_on_one_worker),
        cmocka_unit_test(equal_messages_never_give_equal_blocks),
        cmocka_unit_test(an_backend_that_is_wrong_for_the_key_encrypts_nothing),
        cmocka_unit_test(batches_are_whole_vectors),
        cmocka_unit_test(a_key_with_a_tiny_prime_goes_to_openssl),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
