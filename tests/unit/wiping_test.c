/* What the library frees holds no secret. These tests look at each block on its way to free(). */
#include "support/unit.h"

#include <malloc.h>

#include "base/memory.h"
#include "cipher/cipher.h"
#include "format/pgp/s2k.h"
#include "support/streams.h"

static const char secret[] = "attack at dawn";
static size_t keys_given;
static size_t blocks_seen;
static size_t blocks_with_secret;

void real_free(void *memory) __asm__("__real_free");
void searching_free(void *memory) __asm__("__wrap_free");

void searching_free(void *memory)
{
    if (memory != NULL) {
        blocks_seen++;
        blocks_with_secret +=
            memmem(memory, malloc_usable_size(memory), secret, sizeof secret) != NULL;
    }
    real_free(memory);
}

static rsautl_status give_secret(uint8_t *key, size_t length)
{
    require(length >= sizeof secret);
    memset(key, 0, length);
    memcpy(key, secret, sizeof secret);
    keys_given++;
    return RSAUTL_OK;
}

/* Session keys and keys that are derived from a passphrase all begin with the secret. */
rsautl_status known_session_key(const ru_cipher_info *info, uint8_t *key,
                                rsautl_error *error) __asm__("__wrap_ru_cipher_random_key");
rsautl_status known_derived_key(const ru_pgp_s2k *s2k, ru_span passphrase, uint8_t *key,
                                size_t length,
                                rsautl_error *error) __asm__("__wrap_ru_pgp_s2k_derive");

rsautl_status known_session_key(const ru_cipher_info *info, uint8_t *key, rsautl_error *error)
{
    (void)error;
    return give_secret(key, info->key_size);
}

rsautl_status known_derived_key(const ru_pgp_s2k *s2k, ru_span passphrase, uint8_t *key,
                                size_t length, rsautl_error *error)
{
    (void)s2k, (void)passphrase, (void)error;
    return give_secret(key, length);
}

static int forget_blocks(void **state)
{
    (void)state;
    keys_given = blocks_seen = blocks_with_secret = 0;
    return 0;
}

static void a_block_is_wiped_as_far_as_asked(void **state)
{
    (void)state;
    const size_t size = 1000;
    const size_t place = size - sizeof secret;
    for (size_t unwiped = 0; unwiped < 2; unwiped++) {
        uint8_t *block = ru_alloc_aligned(size);
        require(block != NULL);
        memcpy(block + place, secret, sizeof secret);
        ru_free_wiped(block, unwiped ? place : size);
        assert_int_equal(blocks_with_secret, unwiped);
    }
}

static void a_buffer_leaves_nothing_when_it_grows_or_is_freed(void **state)
{
    (void)state;
    ru_buffer buffer = {0};
    for (size_t i = 0; i < 1000; i++) {
        ru_buffer_put(&buffer, secret, sizeof secret);
    }
    buffer.length = 0;
    ru_buffer_free(&buffer);
    require(blocks_seen > 2);
    assert_int_equal(blocks_with_secret, 0);
}

static void no_key_of_a_message_is_left(void **state)
{
    (void)state;
    rsautl_keys *keys = test_keys("wholesale/test2048.der", RSAUTL_KEY_PRIVATE);
    const rsautl_passphrase passphrase = {6, "sesame"};
    for (rsautl_mode mode = RSAUTL_MODE_OCB; mode <= RSAUTL_MODE_SEIPD2; mode++) {
        const rsautl_encrypt_options options = {
            .recipients = keys, .passphrase = &passphrase, .mode = mode};
        keys_given = 0;
        ru_buffer message = test_encrypt(&options, RU_SPAN_LITERAL("text"));
        assert_int_equal(keys_given, 2);
        ru_buffer text = {0};
        assert_ok(
            test_decrypt(&(rsautl_decrypt_options){.keys = keys}, ru_buffer_span(&message), &text));
        ru_buffer_free(&text);
        ru_buffer_free(&message);
    }
    rsautl_keys_free(keys);
    assert_int_equal(blocks_with_secret, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_block_is_wiped_as_far_as_asked, forget_blocks),
        cmocka_unit_test_setup(a_buffer_leaves_nothing_when_it_grows_or_is_freed, forget_blocks),
        cmocka_unit_test_setup(no_key_of_a_message_is_left, forget_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
