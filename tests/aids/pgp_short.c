/*
 * pgp_short encrypt|sign KEY: writes a message of, or a signature over, the text "short", in which
 * an integer has lost a leading zero byte. About one in 256 has, so it tries until it sees one.
 */
#include <stdio.h>

#include "format/pgp/format.h"
#include "format/pgp/key/sign.h"
#include "rsautl/crypt.h"
#include "stream/sink.h"
#include "support/unit.h"

#define TEXT RU_SPAN_LITERAL("short")

static void encrypt_once(rsautl_keys *keys, ru_buffer *out)
{
    const rsautl_encrypt_options options = {.recipients = keys, .format = RSAUTL_FORMAT_PGP};
    rsautl_encryptor *encryptor = NULL;
    rsautl_sink *sink = NULL;
    rsautl_sink *plain = NULL;
    assert_ok(rsautl_encryptor_new(&options, &encryptor, &err));
    assert_ok(ru_buffer_sink(out, &sink, &err));
    assert_ok(rsautl_encryptor_open(encryptor, sink, TEXT.length, &plain, &err));
    assert_ok(rsautl_sink_write(plain, TEXT.data, TEXT.length, &err));
    assert_ok(rsautl_sink_finish(plain, &err));
    rsautl_sink_free(plain);
    rsautl_sink_free(sink);
    rsautl_encryptor_free(encryptor);
}

/* Signing is deterministic within a second, so each try names another recipient. */
static void sign_once(rsautl_keys *keys, ru_buffer *out, test_rng *rng)
{
    ru_pgp_signer signer;
    ru_pgp_recipient recipient = {.primary = {.version = 4, .length = RU_PGP_FINGERPRINT_SIZE}};
    EVP_MD_CTX *data = NULL;
    test_random_fill(rng, recipient.primary.bytes, recipient.primary.length);
    const ru_pgp_ring *ring = NULL;
    assert_ok(ru_keys_as_ring(keys, &ring, &err));
    assert_ok(ru_pgp_signer_init(&signer, ring, NULL, &err));
    assert_ok(ru_pgp_hash_start_with(signer.hash, NULL, &TEXT, 1, &data, &err));
    assert_ok(ru_pgp_sign(&signer, data, (ru_span){0}, &recipient, 1, out, &err));
    EVP_MD_CTX_free(data);
}

int main(int argc, char **argv)
{
    require(argc == 3);
    rsautl_keys *keys = NULL;
    assert_ok(rsautl_keys_new(RSAUTL_KEY_PRIVATE, &keys, &err));
    assert_ok(rsautl_keys_add_file(keys, argv[2], NULL, &err));
    test_rng rng = {1};
    ru_buffer out = {0};
    for (size_t longest = 0, tries = 0; out.length >= longest; tries++) {
        require(tries < 20000);
        longest = out.length;
        out.length = 0;
        if (strcmp(argv[1], "sign") == 0) {
            sign_once(keys, &out, &rng);
        } else {
            encrypt_once(keys, &out);
        }
    }
    const bool written = fwrite(out.data, 1, out.length, stdout) == out.length;
    ru_buffer_free(&out);
    rsautl_keys_free(keys);
    return written ? 0 : 1;
}
