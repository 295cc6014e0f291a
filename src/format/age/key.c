#include "format/age/key.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "format/age/bech32.h"
#include "format/age/plugin.h"
#include "key/openssh/openssh.h"

/* A longer recipient is shown by its two ends. */
#define SHOWN_MAX 100
#define SHOWN_END 24

static const ru_age_kind *const text_kinds[] = {&ru_age_x25519, &ru_age_mlkem768x25519,
                                                &ru_age_p256tag, &ru_age_mlkem768p256tag};

void ru_age_key_clear(ru_age_key *key)
{
    ru_buffer_free(&key->public_key);
    ru_buffer_free(&key->text);
    ru_buffer_free(&key->last_file_key);
    ru_wipe(key, sizeof *key);
}

static void free_key(void *key)
{
    ru_age_key_clear(key);
    free(key);
}

const ru_key_type ru_age_key_type = {"an age key", free_key};

ru_age_text ru_age_classify(ru_span word)
{
    if (ru_text_starts_with(word, "AGE-SECRET-KEY-") ||
        ru_text_starts_with(word, RU_AGE_PLUGIN_IDENTITY)) {
        return RU_AGE_IDENTITY_TEXT;
    }
    return ru_text_starts_with(word, RU_AGE_PLUGIN_RECIPIENT) ? RU_AGE_RECIPIENT_TEXT
                                                              : RU_AGE_OTHER_TEXT;
}

static const ru_age_kind *find_kind(ru_span prefix, bool is_private)
{
    for (size_t i = 0; i < RU_COUNT(text_kinds); i++) {
        const ru_age_kind *kind = text_kinds[i];
        const char *wanted = is_private ? kind->identity_prefix : kind->recipient_prefix;
        if (wanted != NULL && strlen(wanted) == prefix.length &&
            ru_text_starts_with(prefix, wanted)) {
            return kind;
        }
    }
    return NULL;
}

static rsautl_status parse(ru_span word, ru_buffer *bytes, ru_age_key *key, rsautl_error *err)
{
    const char *what = key->is_private ? "identity" : "recipient";
    ru_span prefix;
    if (!ru_bech32_decode(word, &prefix, bytes)) {
        RU_TRY(ru_buffer_check(bytes, err));
        return RU_FAIL(err, RSAUTL_ERR_KEY,
                       "the age %s fails its checksum: it is mistyped or cut off", what);
    }
    key->kind = find_kind(prefix, key->is_private);
    if (key->kind == NULL) {
        return ru_age_plugin_key(prefix, ru_buffer_span(bytes), key, err);
    }
    if (bytes->length != (key->is_private ? RU_AGE_SECRET_SIZE : key->kind->public_size)) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "the age %s has the wrong length for its type", what);
    }
    if (key->is_private) {
        memcpy(key->secret, bytes->data, RU_AGE_SECRET_SIZE);
    } else {
        ru_buffer_put_span(&key->public_key, ru_buffer_span(bytes));
    }
    return ru_buffer_check(&key->public_key, err);
}

rsautl_status ru_age_key_parse(ru_span word, const char *name, const rsautl_ui *ui,
                               ru_age_key **key, rsautl_error *err)
{
    const size_t name_size = strlen(name) + 1;
    ru_age_key *made = calloc(1, sizeof *made + name_size);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->name = memcpy(made + 1, name, name_size);
    made->ui = ui;
    made->is_private = ru_age_classify(word) == RU_AGE_IDENTITY_TEXT;
    ru_buffer bytes = {0};
    const rsautl_status status = parse(word, &bytes, made, err);
    ru_buffer_free(&bytes);
    if (status != RSAUTL_OK) {
        free_key(made);
        return status;
    }
    *key = made;
    return RSAUTL_OK;
}

static rsautl_status generate(ru_age_key *key, ru_buffer *out, rsautl_error *err)
{
    RU_TRY(ru_random(key->secret, sizeof key->secret, err));
    RU_TRY(ru_age_key_complete(key, err));
    ru_buffer_put_span(out, RU_SPAN_LITERAL("# public key: "));
    RU_TRY(ru_age_put_recipient(key, out, err));
    ru_buffer_put(out, "\n", 1);
    ru_bech32_put(out, key->kind->identity_prefix, RU_SPAN_ARRAY(key->secret));
    ru_buffer_put(out, "\n", 1);
    return ru_buffer_check(out, err);
}

rsautl_status ru_age_key_generate(const ru_age_kind *kind, ru_buffer *out, rsautl_error *err)
{
    ru_age_key key = {.kind = kind, .is_private = true};
    const rsautl_status status = generate(&key, out, err);
    ru_age_key_clear(&key);
    return status;
}

rsautl_status ru_age_key_of(const ru_key_entry *entry, ru_age_key *scratch, ru_age_key **key,
                            rsautl_error *err)
{
    *key = entry->type == &ru_age_key_type ? entry->key : NULL;
    if (entry->type != &ru_bare_key_type) {
        return RSAUTL_OK;
    }
    const ru_key *bare = entry->key;
    ru_age_key_clear(scratch);
    *scratch =
        (ru_age_key){.kind = bare->kind == RU_KEY_RSA ? &ru_age_ssh_rsa : &ru_age_ssh_ed25519,
                     .name = bare->name,
                     .is_private = bare->is_private,
                     .bare = bare};
    *key = scratch;
    return ru_ssh_put_wire(bare, &scratch->public_key, err);
}

rsautl_status ru_age_key_complete(ru_age_key *key, rsautl_error *err)
{
    if (key->public_key.length > 0 || key->kind->derive_public == NULL) {
        return RSAUTL_OK;
    }
    const rsautl_status status = key->kind->derive_public(key->secret, &key->public_key, err);
    if (status != RSAUTL_OK) {
        ru_buffer_free(&key->public_key);
    }
    return status;
}

rsautl_status ru_age_put_recipient(const ru_age_key *key, ru_buffer *out, rsautl_error *err)
{
    if (key->kind->recipient_prefix != NULL) {
        ru_bech32_put(out, key->kind->recipient_prefix, ru_buffer_span(&key->public_key));
    } else if (key->is_private) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "most plugins put it in a comment of this file, or list it themselves",
                            "only %s knows the recipient of this identity",
                            ru_age_plugin_program(key).text);
    } else {
        ru_buffer_put_span(out, ru_buffer_span(&key->text));
    }
    return ru_buffer_check(out, err);
}

static rsautl_status put_description(const ru_age_key *key, ru_buffer *out, rsautl_error *err)
{
    if (key->bare != NULL) {
        char fingerprint[RU_SSH_FINGERPRINT_SIZE];
        RU_TRY(ru_ssh_fingerprint(key->bare, fingerprint, err));
        ru_buffer_put_span(out, ru_span_of(key->kind->type));
        ru_buffer_put(out, " ", 1);
        ru_buffer_put_span(out, ru_span_of(fingerprint));
    } else if (key->is_private && key->kind->recipient_prefix == NULL) {
        ru_buffer_put_span(out, ru_span_of(ru_age_plugin_program(key).text));
    } else {
        RU_TRY(ru_age_put_recipient(key, out, err));
    }
    if (out->length > SHOWN_MAX) {
        memset(out->data + SHOWN_END, '.', 3);
        memmove(out->data + SHOWN_END + 3, out->data + out->length - SHOWN_END, SHOWN_END);
        out->length = 2 * SHOWN_END + 3;
    }
    return ru_buffer_check(out, err);
}

rsautl_status ru_age_key_describe(const ru_age_key *key, char *text, size_t size, rsautl_error *err)
{
    ru_buffer description = {0};
    const rsautl_status status = put_description(key, &description, err);
    if (status == RSAUTL_OK) {
        snprintf(text, size, "%.*s (%s)", (int)description.length, description.data, key->name);
    }
    ru_buffer_free(&description);
    return status;
}
