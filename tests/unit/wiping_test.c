/* What the library frees holds no secret. These tests look at each block on its way to free(). */
#include "support/unit.h"

#include <malloc.h>

#include "base/memory.h"

static const char secret[] = "attack at dawn";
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

static int forget_blocks(void **state)
{
    (void)state;
    blocks_seen = blocks_with_secret = 0;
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_block_is_wiped_as_far_as_asked, forget_blocks),
        cmocka_unit_test_setup(a_buffer_leaves_nothing_when_it_grows_or_is_freed, forget_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
