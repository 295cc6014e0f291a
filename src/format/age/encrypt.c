#include "format/age/encrypt.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "base/ui.h"
#include "format/age/armor.h"
#include "format/age/payload.h"
#include "format/age/scrypt.h"
#include "format/age/summary.h"
#include "key/openssh/openssh.h"

/* age encrypts to no modulus of fewer than 256 bytes. */
#define RSA_BITS_MIN 2041

typedef struct encryptor {
    rsautl_encrypt_options options;
    /*
     * The file key and header for the next file. The first ones are made with the encryptor, so
     * that a bad recipient is refused before any output is opened.
     */
    ru_age_file_key file_key;
    ru_buffer header_text;
} encryptor;

/* The state of a header while it is being built. */
typedef struct draft {
    ru_age_header header;
    ru_age_key scratch;
    const char *first_name; /* of the first recipient's file */
    ru_buffer first_labels;
    ru_buffer labels;
    rsautl_summary *summary; /* NULL after the first file, so that nothing is reported twice */
} draft;

static bool is_too_small(const ru_key_entry *entry)
{
    const ru_key *key = entry->key;
    return entry->type == &ru_bare_key_type && key->kind == RU_KEY_RSA && key->bits < RSA_BITS_MIN;
}

static const char *file_of(const ru_key_entry *entry)
{
    return entry->type == &ru_bare_key_type  ? ((const ru_key *)entry->key)->name
           : entry->type == &ru_age_key_type ? ((const ru_age_key *)entry->key)->name
                                             : "";
}

/* A key that is too small is skipped with a warning if its file has another, and else refused. */
static rsautl_status pass_over(const encryptor *self, const ru_key *key, bool warns,
                               rsautl_error *err)
{
    const ru_key_entry *other = self->options.recipients->entries;
    while (other != NULL && (is_too_small(other) || strcmp(file_of(other), key->name) != 0)) {
        other = other->next;
    }
    if (other == NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, RU_SSH_TYPES_HINT,
                            "an RSA key of %zu bits is too small for age", key->bits);
    }
    ru_warn(warns ? self->options.ui : NULL, key->name,
            "an RSA key of %zu bits is passed over, since it is too small for age", key->bits);
    return RSAUTL_OK;
}

static bool has_post_quantum(const ru_buffer *labels)
{
    for (ru_cursor words = ru_cursor_over(ru_buffer_span(labels)); words.rest.length > 0;) {
        if (ru_span_equal(ru_cursor_field(&words, ' '), RU_SPAN_LITERAL(RU_AGE_POST_QUANTUM))) {
            return true;
        }
    }
    return false;
}

static rsautl_status check_labels(const encryptor *self, const ru_age_key *key, draft *d,
                                  rsautl_error *err)
{
    if (d->first_name == NULL) {
        d->first_name = key->name;
        ru_buffer_put_span(&d->first_labels, ru_buffer_span(&d->labels));
    }
    RU_TRY(ru_buffer_check(&d->labels, err));
    RU_TRY(ru_buffer_check(&d->first_labels, err));
    if (self->options.post_quantum && !has_post_quantum(&d->labels)) {
        return RU_FAIL_NOT_POST_QUANTUM(err);
    }
    if (has_post_quantum(&d->labels) != has_post_quantum(&d->first_labels)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "give only recipients of one sort",
                            "post-quantum and other recipients cannot be mixed, since a file is "
                            "only as safe as its weakest one");
    }
    if (!ru_span_equal(ru_buffer_span(&d->labels), ru_buffer_span(&d->first_labels))) {
        return RU_FAIL(err, RSAUTL_ERR_KEY,
                       "a plugin forbids mixing this recipient with the one in %s", d->first_name);
    }
    return RSAUTL_OK;
}

static rsautl_status add_recipient(const encryptor *self, const ru_key_entry *entry, draft *d,
                                   rsautl_error *err)
{
    if (is_too_small(entry)) {
        return pass_over(self, entry->key, d->summary != NULL, err);
    }
    ru_age_key *key = NULL;
    RU_TRY(ru_age_key_of(entry, &d->scratch, &key, err));
    if (key == NULL) {
        return RSAUTL_OK;
    }
    const bool is_first = d->first_name == NULL;
    d->labels.length = 0;
    RU_TRY(ru_age_key_complete(key, err));
    RU_TRY(key->kind->wrap(key, &self->file_key, &d->header, &d->labels, err));
    RU_TRY(check_labels(self, key, d, err));
    if (d->summary != NULL) {
        char description[sizeof d->summary->key];
        RU_TRY(ru_age_key_describe(key, description, sizeof description, err));
        ru_note_recipient(self->options.ui, description);
        if (is_first) {
            memcpy(d->summary->key, description, sizeof description);
        }
    }
    return RSAUTL_OK;
}

static rsautl_status compose(encryptor *self, draft *d, rsautl_error *err)
{
    const rsautl_encrypt_options *options = &self->options;
    const rsautl_passphrase *passphrase = options->passphrase;
    RU_TRY(ru_random(&self->file_key, sizeof self->file_key, err));
    if (passphrase != NULL) {
        const ru_span text = {passphrase->bytes, ru_min(passphrase->length, RSAUTL_PASSPHRASE_MAX)};
        RU_TRY(ru_age_scrypt_wrap(text, &self->file_key, &d->header, err));
    }
    for (const ru_key_entry *entry = passphrase == NULL ? options->recipients->entries : NULL;
         entry != NULL; entry = entry->next) {
        RU_TRY(ru_about(file_of(entry), add_recipient(self, entry, d, err), err));
    }
    if (d->header.count == 0 || (d->header.count > 1 && ru_age_has_scrypt(&d->header))) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "nobody could open a file for these recipients");
    }
    return ru_age_header_write(&d->header, &self->file_key, &self->header_text, err);
}

static rsautl_status prepare_header(encryptor *self, rsautl_summary *summary, rsautl_error *err)
{
    draft d = {.summary = summary};
    const rsautl_status status = compose(self, &d, err);
    if (status != RSAUTL_OK) {
        ru_buffer_free(&self->header_text);
    }
    ru_age_header_clear(&d.header);
    ru_age_key_clear(&d.scratch);
    ru_buffer_free(&d.first_labels);
    ru_buffer_free(&d.labels);
    return status;
}

rsautl_status ru_age_encryptor_new(const rsautl_encrypt_options *options, rsautl_summary *summary,
                                   void **made, rsautl_error *err)
{
    if (options->passphrase != NULL && ru_keys_any(options->recipients)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "use -f pgp, or give only one of the two",
                            "the age format takes a passphrase or keys, but not both");
    }
    encryptor *self = *made = calloc(1, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->options = *options;
    ru_age_summarize(options->passphrase != NULL, options->armor, summary);
    if (options->passphrase != NULL) {
        ru_note_recipient(options->ui, RU_AGE_PASSPHRASE);
    }
    return prepare_header(self, summary, err);
}

/* Leaves in *top whatever it has built, also when it fails. */
static rsautl_status build(encryptor *self, rsautl_sink *out, rsautl_sink **top, rsautl_error *err)
{
    if (self->header_text.length == 0) {
        RU_TRY(prepare_header(self, NULL, err));
    }
    if (self->options.armor) {
        RU_TRY(ru_age_armor_sink(self->options.pool, out, top, err));
        out = *top;
    }
    rsautl_sink *payload = NULL;
    RU_TRY(rsautl_sink_write(out, self->header_text.data, self->header_text.length, err));
    RU_TRY(ru_age_payload_sink(&self->file_key, self->options.pool, out, &payload, err));
    ru_sink_adopt(payload, *top);
    *top = payload;
    return RSAUTL_OK;
}

rsautl_status ru_age_encryptor_open(void *made, rsautl_sink *out, uint64_t length,
                                    rsautl_sink **plain, rsautl_error *err)
{
    (void)length;
    encryptor *self = made;
    rsautl_sink *top = NULL;
    const rsautl_status status = build(self, out, &top, err);
    ru_buffer_free(&self->header_text);
    ru_wipe(&self->file_key, sizeof self->file_key);
    return ru_sink_deliver(top, status, plain);
}

void ru_age_encryptor_free(void *made)
{
    encryptor *self = made;
    ru_buffer_free(&self->header_text);
    ru_free_wiped(self, sizeof *self);
}

const rsautl_keys *ru_age_encryptor_recipients(const void *made)
{
    return ((const encryptor *)made)->options.recipients;
}
