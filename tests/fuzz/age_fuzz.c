/* An age file as it comes: its armor, its header, each native type of stanza and its payload. */
#include <openssl/evp.h>

#include "format/age/header.h"
#include "fuzz/fuzz.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(EVP_PBE_scrypt) __real_EVP_PBE_scrypt, __wrap_EVP_PBE_scrypt;

int __wrap_EVP_PBE_scrypt(const char *pass, size_t pass_length, const unsigned char *salt,
                          size_t salt_length, uint64_t n, uint64_t r, uint64_t p, uint64_t memory,
                          unsigned char *key, size_t key_length)
{
    return __real_EVP_PBE_scrypt(pass, pass_length, salt, salt_length, n < 4 ? n : 4, r, p, memory,
                                 key, key_length);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* A header has only one spelling, so whatever is read must be written back byte for byte. */
static void rewrite_header(ru_span input)
{
    rsautl_source *in = fuzz_pieces(input);
    ru_age_header header = {0};
    ru_buffer text = {0};
    if (fuzz_passed(ru_age_header_read(in, &header, &err), FUZZ_DATA)) {
        assert_ok(ru_age_header_write(&header, &(ru_age_file_key){0}, &text, &err));
        require(text.length == rsautl_source_position(in));
        require(ru_span_starts_with(input, ru_buffer_span(&header.text)));
        require(ru_span_starts_with(ru_buffer_span(&text), ru_buffer_span(&header.text)));
    }
    ru_buffer_free(&text);
    ru_age_header_clear(&header);
    rsautl_source_free(in);
}

void fuzz_one(ru_span input)
{
    static rsautl_keys *keys;
    if (keys == NULL) {
        keys =
            fuzz_keys(RSAUTL_KEY_PRIVATE, (const char *[]){"frozen/age.sec", "frozen/ed25519.sec",
                                                           "frozen/rsa.sec", NULL});
    }
    rewrite_header(input);
    rsautl_summary summary;
    const rsautl_decrypt_options options = {
        .keys = keys, .format = RSAUTL_FORMAT_AGE, .ui = &fuzz_ui, .summary = &summary};
    fuzz_decrypt_both_ways(&options, input);
}
