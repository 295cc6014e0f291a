/* Every kind of malformed block, padded here and encrypted by OpenSSL, on OpenSSL and on ours. */
#include <openssl/sha.h>

#include "support/rsa.h"

#define SIZE 129 /* the key has 1025 bits, so a block can be out of range in its first byte */
#define HASH SHA256_DIGEST_LENGTH
#define BODY (SIZE - 1 - HASH)
#define PAYLOAD (BODY - HASH - 1)
#define UNTOUCHED 0x5a

static test_rng rng;
static ru_key *key;
static test_rsa decrypting[2];
static ru_rsa_label labels[2];

static void mask(uint8_t *target, size_t length, const uint8_t *seed, size_t seed_length)
{
    uint8_t input[SIZE + 4] = {0};
    uint8_t digest[HASH];
    memcpy(input, seed, seed_length);
    for (size_t i = 0; i < length; i++) {
        input[seed_length + 3] = (uint8_t)(i / HASH);
        target[i] ^= SHA256(input, seed_length + 4, digest)[i % HASH];
    }
}

static void make_body(uint8_t body[BODY], const ru_rsa_label *label, size_t length)
{
    memset(body, 0, BODY);
    SHA256(label->bytes, label->length, body);
    body[BODY - length - 1] = 1;
    test_random_fill(&rng, body + BODY - length, length);
}

static void make_block(uint8_t block[SIZE], uint8_t first, const uint8_t body[BODY])
{
    uint8_t padded[SIZE] = {first};
    do {
        test_random_fill(&rng, padded + 1, HASH);
        memcpy(padded + 1 + HASH, body, BODY);
        mask(padded + 1 + HASH, BODY, padded + 1, HASH);
        mask(padded + 1, HASH, padded + 1 + HASH, BODY);
    } while (!ru_rsa_in_range(decrypting[0].rsa, padded));
    test_rsa_raw(key, RU_RSA_ENCRYPT, padded, block);
}

/* `message` is NULL for a block that must be refused. */
static void expect(const uint8_t block[SIZE], uint8_t label, const uint8_t *message, size_t length)
{
    for (size_t i = 0; i < RU_COUNT(decrypting); i++) {
        ru_rsa_opening opening = {{labels[0], labels[1]}, 2, !message, 7, 7};
        uint8_t payload[PAYLOAD];
        memset(payload, UNTOUCHED, sizeof payload);
        assert_ok(ru_rsa_decrypt(decrypting[i].worker, block, 1, &opening, payload, &err));
        assert_int_equal(opening.valid, message != NULL);
        assert_int_equal(opening.label, label);
        assert_int_equal(opening.length, length);
        for (size_t j = 0; j < PAYLOAD; j++) {
            assert_int_equal(payload[j], message && j < length ? message[j] : UNTOUCHED);
        }
    }
}

static void expect_refusal(uint8_t first, const uint8_t body[BODY])
{
    uint8_t block[SIZE];
    make_block(block, first, body);
    expect(block, 0, NULL, 0);
}

static void every_length_is_read_under_either_label(void **state)
{
    (void)state;
    uint8_t body[BODY];
    uint8_t block[SIZE];
    for (size_t length = 0; length <= PAYLOAD; length++) {
        make_body(body, &labels[length % 2], length);
        if (length % 3 != 0) {
            /* A message that looks like more padding. */
            memset(body + BODY - length, length % 3 == 1, length);
        }
        make_block(block, 0, body);
        expect(block, length % 2, body + BODY - length, length);
    }
}

static void a_first_byte_that_is_not_zero(void **state)
{
    (void)state;
    uint8_t body[BODY];
    make_body(body, &labels[0], 10);
    expect_refusal(1, body);
}

static void a_wrong_byte_anywhere_in_the_label_hash(void **state)
{
    (void)state;
    uint8_t body[BODY];
    for (size_t i = 0; i < HASH; i++) {
        make_body(body, &labels[i % 2], 10);
        body[i] ^= (uint8_t)(1 << i % 8);
        expect_refusal(0, body);
    }
}

static void a_stray_byte_anywhere_in_the_zeros_or_for_the_one(void **state)
{
    (void)state;
    static const uint8_t strays[] = {2, 3, 0x80, 0x81, 0xff};
    uint8_t body[BODY];
    for (size_t i = HASH; i < BODY; i++) {
        make_body(body, &labels[i % 2], 0);
        body[i] = strays[i % RU_COUNT(strays)];
        expect_refusal(0, body);
    }
}

static void nothing_but_zeros_after_the_hash(void **state)
{
    (void)state;
    uint8_t body[BODY];
    make_body(body, &labels[0], 0);
    body[BODY - 1] = 0;
    expect_refusal(0, body);
}

static void the_second_label_counts_only_when_it_is_offered(void **state)
{
    (void)state;
    uint8_t body[BODY];
    uint8_t block[SIZE];
    make_body(body, &labels[1], 10);
    make_block(block, 0, body);
    for (size_t i = 0; i < RU_COUNT(decrypting); i++) {
        ru_rsa_opening opening = {.labels = {labels[0], labels[1]}, .label_count = 1};
        assert_ok(ru_rsa_decrypt(decrypting[i].worker, block, 1, &opening, body, &err));
        assert_false(opening.valid);
    }
}

static void a_block_that_is_not_below_the_modulus(void **state)
{
    (void)state;
    const uint8_t *modulus = decrypting[0].rsa->modulus;
    uint8_t body[BODY];
    uint8_t block[SIZE];
    uint8_t other[SIZE];
    expect(modulus, 0, NULL, 0);
    memset(other, 0xff, SIZE);
    expect(other, 0, NULL, 0);

    make_body(body, &labels[0], 10);
    do {
        make_block(block, 0, body);
    } while (block[0] != 0);
    expect(block, 0, body + BODY - 10, 10);

    /* Neither reducing it nor dropping its first byte may make it valid. */
    unsigned carry = 0;
    for (size_t i = SIZE; i-- > 0; carry >>= 8) {
        carry += (unsigned)block[i] + modulus[i];
        other[i] = (uint8_t)carry;
    }
    expect(other, 0, NULL, 0);
    block[0] = 2;
    expect(block, 0, NULL, 0);
}

static int set_up(void **state)
{
    (void)state;
    key = test_rsa_key("rsa/1025-e3.der");
    decrypting[0] = test_rsa_open(key, RU_RSA_SHA256, RU_RSA_DECRYPT, &ru_backend_openssl);
    decrypting[1] = test_rsa_open(key, RU_RSA_SHA256, RU_RSA_DECRYPT, test_rsa_fastest());
    labels[0] = labels[1] = test_rsa_label(&rng, RU_RSA_LABEL_MAX);
    labels[1].bytes[RU_RSA_LABEL_MAX - 1] ^= 1;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    test_rsa_close(&decrypting[0]);
    test_rsa_close(&decrypting[1]);
    ru_key_free(key);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_is_read_under_either_label),
        cmocka_unit_test(a_first_byte_that_is_not_zero),
        cmocka_unit_test(a_wrong_byte_anywhere_in_the_label_hash),
        cmocka_unit_test(a_stray_byte_anywhere_in_the_zeros_or_for_the_one),
        cmocka_unit_test(nothing_but_zeros_after_the_hash),
        cmocka_unit_test(the_second_label_counts_only_when_it_is_offered),
        cmocka_unit_test(a_block_that_is_not_below_the_modulus),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
