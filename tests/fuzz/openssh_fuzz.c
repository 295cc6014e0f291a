/*
 * Files of OpenSSH and age keys. The input is such a file, and is also put into one: as the content
 * of a private key's block, and as a public key's wire form.
 */
#include "base/base64.h"
#include "base/text.h"
#include "format/age/key_file.h"
#include "fuzz/fuzz.h"
#include "key/openssh/bcrypt.h"
#include "key/openssh/openssh.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(ru_bcrypt_pbkdf) __real_ru_bcrypt_pbkdf, __wrap_ru_bcrypt_pbkdf;

rsautl_status __wrap_ru_bcrypt_pbkdf(ru_span passphrase, ru_span salt, uint32_t rounds,
                                     uint8_t *out, size_t length, rsautl_error *error)
{
    require(rounds >= 1 && rounds <= RU_SSH_ROUNDS_MAX);
    return __real_ru_bcrypt_pbkdf(passphrase, salt, 1, out, length, error);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* The line that we write for a key must give that key again. */
static void rewrite(const ru_key *key)
{
    ru_buffer text = {0};
    ru_ssh_line line;
    ru_key *again = NULL;
    assert_ok(ru_ssh_put_line(key, &text, &err));
    require(ru_ssh_split_line(ru_buffer_span(&text), &line));
    if (fuzz_passed(ru_ssh_read_line(&line, "again", &again, &err),
                    key->is_private ? FUZZ_KEY : 0)) {
        require(again != NULL && EVP_PKEY_eq(key->pkey, again->pkey) == 1);
    }
    ru_key_free(again);
    ru_buffer_free(&text);
}

static void load(ru_span file, rsautl_key_part part)
{
    bool found = false;
    assert_ok(ru_age_key_loader.holds_secret(file, &found, &err));
    /* An age file would spend its time in scrypt, and age_fuzz.c covers it. */
    if (!ru_age_key_loader.detect(file) || ru_text_find(file, RU_AGE_MAGIC) == 0 ||
        ru_text_find(file, "BEGIN AGE") < file.length) {
        return;
    }
    rsautl_keys *keys = NULL;
    assert_ok(ru_age_key_loader.needs_passphrase(file, &found, &err));
    assert_ok(rsautl_keys_new(part, &keys, &err));
    if (fuzz_passed(ru_age_key_loader.load(keys, file, "input", &fuzz_ui, &err), FUZZ_KEY)) {
        require(keys->entries != NULL);
        const ru_key *bare = ru_keys_bare(keys);
        if (bare != NULL) {
            require(bare->is_private || part == RSAUTL_KEY_PUBLIC);
            rewrite(bare);
        }
    }
    rsautl_keys_free(keys);
}

static void load_within(const char *before, ru_span content, const char *after,
                        rsautl_key_part part)
{
    ru_buffer file = {0};
    ru_buffer_put_span(&file, ru_span_of(before));
    ru_base64_put(&file, content, RU_BASE64_PADDED);
    ru_buffer_put_span(&file, ru_span_of(after));
    load(ru_buffer_span(&file), part);
    ru_buffer_free(&file);
}

void fuzz_one(ru_span input)
{
    const rsautl_key_part part = input.length % 2 == 0 ? RSAUTL_KEY_PRIVATE : RSAUTL_KEY_PUBLIC;
    load(input, part);
    load_within("-----BEGIN " RU_SSH_PRIVATE_LABEL "-----\n", input,
                "\n-----END " RU_SSH_PRIVATE_LABEL "-----\n", part);
    load_within("ssh-rsa ", input, "", RSAUTL_KEY_PUBLIC);
    load_within("ssh-ed25519 ", input, "", RSAUTL_KEY_PUBLIC);
}
