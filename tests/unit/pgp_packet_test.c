/* Packet headers, integers and passphrase derivation. */
#include "base/libgcrypt.h"
#include "format/pgp/packet.h"
#include "format/pgp/s2k.h"
#include "support/unit.h"

static void expect_header(ru_span bytes, unsigned tag, ru_pgp_extent extent, uint32_t length)
{
    ru_cursor in = ru_cursor_over(bytes);
    ru_pgp_header header;
    require(ru_pgp_header_read(&in, &header) && ru_cursor_done(&in));
    require(header.tag == tag && header.extent == extent && header.length == length);
    for (size_t cut = 0; cut < bytes.length; cut++) {
        in = ru_cursor_over((ru_span){bytes.data, cut});
        require(!ru_pgp_header_read(&in, &header));
    }
}

static void headers_of_both_formats(void **state)
{
    (void)state;
    expect_header(RU_SPAN_LITERAL("\xcb\xbf"), 11, RU_PGP_WHOLE, 191);
    expect_header(RU_SPAN_LITERAL("\xcb\xc0\x00"), 11, RU_PGP_WHOLE, 192);
    expect_header(RU_SPAN_LITERAL("\xcb\xdf\xff"), 11, RU_PGP_WHOLE, 8383);
    expect_header(RU_SPAN_LITERAL("\xd4\xff\xff\xff\xff\xfe"), 20, RU_PGP_WHOLE, 0xfffffffe);
    expect_header(RU_SPAN_LITERAL("\xd2\xe0"), 18, RU_PGP_PARTIAL, 1);
    expect_header(RU_SPAN_LITERAL("\xd2\xfe"), 18, RU_PGP_PARTIAL, 1U << 30);
    expect_header(RU_SPAN_LITERAL("\x98\xff"), 6, RU_PGP_WHOLE, 255);
    expect_header(RU_SPAN_LITERAL("\x99\x01\x0d"), 6, RU_PGP_WHOLE, 269);
    expect_header(RU_SPAN_LITERAL("\xae\x00\x01\x00\x00"), 11, RU_PGP_WHOLE, 65536);
    expect_header(RU_SPAN_LITERAL("\xa3"), 8, RU_PGP_UNBOUNDED, 0);
}

static void written_lengths_read_back(void **state)
{
    (void)state;
    for (uint32_t length = 0; length < 9000; length++) {
        uint8_t bytes[RU_PGP_HEADER_MAX] = {0xc2};
        const size_t size = ru_pgp_length_write(bytes + 1, length);
        assert_int_equal(size, length < 192 ? 1 : length < 8384 ? 2 : 5);
        expect_header((ru_span){bytes, 1 + size}, 2, RU_PGP_WHOLE, length);
    }
}

static void integers_lose_and_regain_leading_zeros(void **state)
{
    (void)state;
    ru_buffer out = {0};
    ru_pgp_mpi_put(&out, RU_SPAN_LITERAL("\0\0\x01\xff"));
    ru_pgp_mpi_put(&out, RU_SPAN_LITERAL("\0"));
    require(ru_span_equal(ru_buffer_span(&out), RU_SPAN_LITERAL("\0\x09\x01\xff\0\0")));
    ru_buffer_free(&out);

    ru_cursor in = ru_cursor_over(RU_SPAN_LITERAL("\0\x18\0\x01\xff"));
    const ru_span value = ru_pgp_mpi_read(&in);
    uint8_t padded[4];
    require(ru_cursor_done(&in) && !ru_pgp_mpi_pad(value, padded, 1));
    require(ru_pgp_mpi_pad(value, padded, sizeof padded));
    assert_memory_equal(padded, "\0\0\x01\xff", sizeof padded);
}

static void derivation_agrees_with_libgcrypt(void **state)
{
    (void)state;
    static const ru_pgp_s2k_kind kinds[] = {RU_PGP_S2K_SIMPLE, RU_PGP_S2K_SALTED,
                                            RU_PGP_S2K_ITERATED};
    static const int functions[] = {GCRY_KDF_SIMPLE_S2K, GCRY_KDF_SALTED_S2K,
                                    GCRY_KDF_ITERSALTED_S2K};
    /* libgcrypt numbers these hashes as OpenPGP does. */
    static const ru_pgp_hash hashes[] = {RU_PGP_MD5, RU_PGP_SHA1, RU_PGP_SHA224, RU_PGP_SHA256,
                                         RU_PGP_SHA512};
    test_rng rng = {1};
    assert_ok(ru_gcrypt_start(&err));
    for (size_t round = 0; round < 300; round++) {
        const unsigned coded = round < 30 ? 0 : (unsigned)test_random_below(&rng, 96);
        ru_pgp_s2k s2k = {
            .kind = kinds[round % 3], .hash = hashes[round % 5], .coded_count = (uint8_t)coded};
        test_random_fill(&rng, s2k.salt, sizeof s2k.salt);
        ru_buffer passphrase = test_random_buffer(&rng, 1 + test_random_below(&rng, 1500));
        const size_t length = 16 + 8 * test_random_below(&rng, 3);
        uint8_t ours[32];
        uint8_t theirs[32];
        assert_ok(ru_pgp_s2k_derive(&s2k, ru_buffer_span(&passphrase), ours, length, &err));
        require(gcry_kdf_derive(passphrase.data, passphrase.length, functions[round % 3],
                                (int)s2k.hash, s2k.salt, 8, (16UL + coded % 16) << (coded / 16 + 6),
                                length, theirs) == 0);
        assert_memory_equal(ours, theirs, length);
        ru_buffer_free(&passphrase);
    }
}

static rsautl_status read_s2k(ru_span bytes)
{
    ru_cursor in = ru_cursor_over(bytes);
    ru_pgp_s2k s2k;
    return ru_pgp_s2k_read(&in, &s2k, &err);
}

static void other_derivations_are_named(void **state)
{
    (void)state;
    assert_ok(read_s2k(RU_SPAN_LITERAL("\3\10saltsalt\377")));
    assert_fails(read_s2k(RU_SPAN_LITERAL("\3\10saltsalt")), RSAUTL_ERR_DATA, "cut off");
    assert_fails(read_s2k(RU_SPAN_LITERAL("\2\10")), RSAUTL_ERR_DATA, "derivation 2");
    assert_fails(read_s2k(RU_SPAN_LITERAL("\0\5")), RSAUTL_ERR_DATA, "hash 5");
}

#define ARGON2(passes_lanes_memory) RU_SPAN_LITERAL("\4saltsaltsaltsalt" passes_lanes_memory)

static void argon2_is_limited_in_memory_and_time(void **state)
{
    (void)state;
    assert_ok(read_s2k(ARGON2("\x08\x04\x15")));
    assert_fails(read_s2k(ARGON2("\x09\x04\x15")), RSAUTL_ERR_DATA, "limit is 16 GiB");
    assert_fails(read_s2k(ARGON2("\x01\x04\x16")), RSAUTL_ERR_DATA, "limit is 2 GiB");
    assert_fails(read_s2k(ARGON2("\x01\x04\xFF")), RSAUTL_ERR_DATA, "limit is 2 GiB");
    assert_ok(read_s2k(ARGON2("\x01\x04\x05")));
    assert_fails(read_s2k(ARGON2("\x01\x05\x05")), RSAUTL_ERR_DATA, "damaged");
    assert_fails(read_s2k(ARGON2("\x00\x04\x10")), RSAUTL_ERR_DATA, "damaged");
    assert_fails(read_s2k(ARGON2("\x01\x00\x10")), RSAUTL_ERR_DATA, "damaged");
    assert_fails(read_s2k(ARGON2("\x01\x04")), RSAUTL_ERR_DATA, "cut off");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_of_both_formats),
        cmocka_unit_test(written_lengths_read_back),
        cmocka_unit_test(integers_lose_and_regain_leading_zeros),
        cmocka_unit_test(derivation_agrees_with_libgcrypt),
        cmocka_unit_test(other_derivations_are_named),
        cmocka_unit_test(argon2_is_limited_in_memory_and_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
