/* Files whose blocks are all valid OAEP, and which still break a rule of their format. */
#include <zlib.h>

#include "format/wholesale/version2.h"
#include "key/set.h"
#include "support/streams.h"

enum {
    PAYLOAD1 = 128 - 42,
    PAYLOAD2 = 128 - 66
};

static const uint8_t zeros[PAYLOAD1];
static rsautl_keys *keys;
static ru_rsa *rsa;
static ru_buffer file;
static rsautl_sink *out;
static uint64_t next_index;

static void start_file(ru_rsa_hash hash)
{
    keys = test_keys("wholesale/test1024.der", RSAUTL_KEY_PRIVATE);
    assert_ok(
        ru_rsa_new(ru_keys_bare(keys), hash, RU_RSA_ENCRYPT, RSAUTL_BACKEND_AUTO, &rsa, &err));
    assert_ok(ru_buffer_sink(&file, &out, &err));
}

/* Decrypts the file, and frees what start_file made. */
static rsautl_status end_file(void)
{
    ru_buffer plain = {0};
    const rsautl_status status =
        test_decrypt(&(rsautl_decrypt_options){.keys = keys}, ru_buffer_span(&file), &plain);
    ru_buffer_free(&plain);
    rsautl_sink_free(out);
    ru_buffer_free(&file);
    ru_rsa_free(rsa);
    rsautl_keys_free(keys);
    return status;
}

/* The secret is all zeros. */
static void start_version2(uint8_t content, size_t header_size)
{
    start_file(RU_RSA_SHA256);
    uint8_t preamble[RU_WHOLESALE2_PREAMBLE_SIZE];
    const uint8_t header[PAYLOAD2] = {[RU_WHOLESALE_SECRET_SIZE] = content};
    ru_wholesale2_preamble(ru_keys_bare(keys), preamble);
    ru_buffer_put(&file, preamble, sizeof preamble);
    assert_ok(ru_block_write(rsa, (ru_span){header, header_size},
                             (ru_span){preamble, sizeof preamble}, out, &err));
    next_index = 1;
}

static void add_labelled(const uint8_t *payload, size_t length, bool last)
{
    uint8_t label[41] = {[39] = (uint8_t)next_index++, [40] = last};
    assert_ok(
        ru_block_write(rsa, (ru_span){payload, length}, (ru_span){label, sizeof label}, out, &err));
}

static void only_the_last_block_is_short_and_only_block_1_is_empty(void **state)
{
    (void)state;
    start_version2(0, 33);
    add_labelled(zeros, PAYLOAD2, false);
    add_labelled(zeros, 1, true);
    assert_ok(end_file());

    start_version2(0, 33);
    add_labelled(zeros, PAYLOAD2 - 1, false);
    add_labelled(zeros, 1, true);
    assert_fails(end_file(), RSAUTL_ERR_DATA, "block 1 does not verify");

    start_version2(0, 33);
    add_labelled(zeros, PAYLOAD2, false);
    add_labelled(zeros, 0, true);
    assert_fails(end_file(), RSAUTL_ERR_DATA, "block 2 does not verify");
}

static void the_header_has_one_size_and_known_flags(void **state)
{
    (void)state;
    for (size_t size = 32; size <= 34; size += 2) {
        start_version2(0, size);
        add_labelled(zeros, 1, true);
        assert_fails(end_file(), RSAUTL_ERR_DATA, "block 0 does not verify");
    }
    start_version2(0x85, 33);
    add_labelled(zeros, 1, true);
    assert_fails(end_file(), RSAUTL_ERR_DATA, "unknown content flags 0x84");
}

static void the_zlib_stream_ends_with_the_blocks(void **state)
{
    (void)state;
    uint8_t stream[PAYLOAD2] = {0};
    uLongf length = sizeof stream;
    require(compress(stream, &length, zeros, sizeof zeros) == Z_OK);
    start_version2(RU_WHOLESALE2_COMPRESSED, 33);
    add_labelled(stream, length, true);
    assert_ok(end_file());

    start_version2(RU_WHOLESALE2_COMPRESSED, 33);
    add_labelled(stream, length + 1, true);
    assert_fails(end_file(), RSAUTL_ERR_DATA, "trailing data");

    start_version2(RU_WHOLESALE2_COMPRESSED, 33);
    add_labelled(stream, length - 1, true);
    assert_fails(end_file(), RSAUTL_ERR_DATA, "cut");
}

static void a_signature_lies_within_the_data(void **state)
{
    (void)state;
    const uint8_t field[] = {0, 3, 1, 2, 3};
    for (size_t length = 0; length < sizeof field; length++) {
        start_version2(RU_WHOLESALE2_SIGNED, 33);
        add_labelled(field, length, true);
        assert_fails(end_file(), RSAUTL_ERR_DATA, "inside its signature");
    }
}

/* A version 1 file that claims `claimed` bytes, with payloads of these lengths and a good trailer.
 */
static rsautl_status version1(uint8_t claimed, const size_t *lengths, size_t count)
{
    start_file(RU_RSA_SHA1);
    const uint8_t first[PAYLOAD1] = {0x00, 0xAB, 0xCD, 0xEF, [7] = 1, [15] = claimed};
    for (size_t i = 0; i < count; i++) {
        assert_ok(ru_block_write(rsa, (ru_span){i == 0 ? first : zeros, lengths[i]}, (ru_span){0},
                                 out, &err));
    }
    uint8_t trailer[32];
    require(EVP_Digest(file.data, file.length, trailer, NULL, EVP_sha256(), NULL) == 1);
    assert_ok(ru_block_write(rsa, (ru_span){trailer, sizeof trailer}, (ru_span){0}, out, &err));
    return end_file();
}

#define VERSION1(claimed, ...)                                                                     \
    version1(claimed, (const size_t[]){__VA_ARGS__}, RU_COUNT(((const size_t[]){__VA_ARGS__})))

static void version1_blocks_fit_the_length(void **state)
{
    (void)state;
    assert_ok(VERSION1(PAYLOAD1 + 5, PAYLOAD1, 5));
    assert_fails(VERSION1(PAYLOAD1 + 5, PAYLOAD1, 6), RSAUTL_ERR_DATA, "block 1");
    assert_fails(VERSION1(PAYLOAD1 + 5, PAYLOAD1 - 1, 6), RSAUTL_ERR_DATA, "block 0");
    assert_fails(VERSION1(PAYLOAD1 + 32, PAYLOAD1), RSAUTL_ERR_DATA, "cut off");
    assert_fails(VERSION1(15, 16), RSAUTL_ERR_KEY, "another key");
}

static void one_empty_block_may_follow_a_full_one(void **state)
{
    (void)state;
    assert_ok(VERSION1(2 * PAYLOAD1, PAYLOAD1, PAYLOAD1));
    assert_ok(VERSION1(2 * PAYLOAD1, PAYLOAD1, PAYLOAD1, 0));
    assert_fails(VERSION1(PAYLOAD1, PAYLOAD1, 0, 0), RSAUTL_ERR_DATA, "checksum");
    assert_fails(VERSION1(20, 20, 0), RSAUTL_ERR_DATA, "checksum");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_last_block_is_short_and_only_block_1_is_empty),
        cmocka_unit_test(the_header_has_one_size_and_known_flags),
        cmocka_unit_test(the_zlib_stream_ends_with_the_blocks),
        cmocka_unit_test(a_signature_lies_within_the_data),
        cmocka_unit_test(version1_blocks_fit_the_length),
        cmocka_unit_test(one_empty_block_may_follow_a_full_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
