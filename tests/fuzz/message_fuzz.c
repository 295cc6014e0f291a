/*
 * An encrypted file as it comes: telling the formats apart, and OpenPGP's armor, framing, session
 * keys and integrity checks. What lies within the encryption is for packets_fuzz.c.
 */
#include "fuzz/fuzz.h"
#include "rsautl/inspect.h"

void fuzz_one(ru_span input)
{
    static rsautl_keys *keys;
    if (keys == NULL) {
        keys = fuzz_keys(RSAUTL_KEY_PRIVATE,
                         (const char *[]){"pgp/cv25519.sec", "pgp/p256.sec", "pgp/legacy.sec",
                                          "pgp/single.sec", "pgp/brainpool.sec",
                                          "pgp-modern/v6-25519.sec", "pgp-modern/v6-448.sec",
                                          "pgp-modern/v6-rsa.sec", "pgp-modern/v6-p384.sec",
                                          "pgp-modern/v5-448.sec", NULL});
    }
    rsautl_summary summary;
    const rsautl_decrypt_options options = {.keys = keys, .ui = &fuzz_ui, .summary = &summary};
    fuzz_decrypt_both_ways(&options, input);

    /* The check that needs no key must never call a file damaged that decrypts. */
    rsautl_source *in = fuzz_pieces(input);
    if (!fuzz_passed(rsautl_inspect(in, RSAUTL_INSPECT_ALL, &fuzz_ui, &summary, &err), FUZZ_DATA)) {
        ru_buffer plain = {0};
        require(fuzz_decrypt(&options, fuzz_whole(input), &plain) != RSAUTL_OK ||
                plain.length > FUZZ_OUTPUT_MAX);
        ru_buffer_free(&plain);
    }
    rsautl_source_free(in);
}
