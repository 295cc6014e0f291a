#include "format/age/decrypt.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/ui.h"
#include "format/age/armor.h"
#include "format/age/payload.h"
#include "format/age/scrypt.h"
#include "format/age/summary.h"

typedef struct opening {
    const rsautl_decrypt_options *options;
    ru_age_header header;
    ru_age_search search;
    ru_age_key scratch;
    rsautl_error failure; /* of the first key that could not be tried */
    rsautl_summary summary;
} opening;

rsautl_status ru_age_detect(rsautl_source *in, bool *found, rsautl_error *err)
{
    const ru_span magic = RU_SPAN_LITERAL(RU_AGE_MAGIC);
    ru_span start;
    RU_TRY(ru_source_peek(in, magic.length, &start, err));
    /* A file that ends inside the magic number was cut off there. */
    *found = ru_span_starts_with(start, magic) ||
             (start.length >= strlen("age-encr") && ru_span_starts_with(magic, start));
    return *found ? RSAUTL_OK : ru_age_armor_detect(in, found, err);
}

/* A key that cannot be tried, for want of its plugin or of ML-KEM, does not stop the others. */
static rsautl_status try_keys(opening *self, bool external, rsautl_error *err)
{
    const rsautl_keys *keys = self->options->keys;
    for (const ru_key_entry *entry = keys != NULL ? keys->entries : NULL;
         entry != NULL && !self->search.found; entry = entry->next) {
        ru_age_key *key = NULL;
        RU_TRY(ru_age_key_of(entry, &self->scratch, &key, err));
        if (key == NULL || !key->is_private || key->kind->is_external != external) {
            continue;
        }
        const rsautl_status status = key->kind->unwrap(key, &self->search, err);
        if (status == RSAUTL_ERR_DATA) {
            return status;
        }
        if (status != RSAUTL_OK && self->failure.status == RSAUTL_OK) {
            self->failure = *err;
        }
        if (self->search.found) {
            RU_TRY(ru_age_key_describe(key, self->summary.key, sizeof self->summary.key, err));
        }
    }
    return RSAUTL_OK;
}

/* Lists the stanzas' types, each once, for as long as there is room. */
static void list_types(const ru_age_header *header, char *text, size_t size)
{
    size_t length = 0;
    for (size_t i = 0; i < header->count && length < size; i++) {
        const ru_span type = ru_age_word(&header->stanzas[i], 0);
        size_t first = 0;
        while (!ru_span_equal(ru_age_word(&header->stanzas[first], 0), type)) {
            first++;
        }
        if (first == i) {
            length += (size_t)snprintf(text + length, size - length, "%s%.*s", i > 0 ? ", " : "",
                                       (int)ru_min(type.length, 40), type.data);
        }
    }
}

static rsautl_status refuse_keys(const opening *self, rsautl_error *err)
{
    if (self->failure.status != RSAUTL_OK) {
        *err = self->failure;
        return err->status;
    }
    if (self->search.is_damaged) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the age header is damaged: the stanza for this key does not open");
    }
    char types[160] = "";
    list_types(&self->header, types, sizeof types);
    return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                        "give the matching age identity or SSH private key with -k",
                        "is an age file for %s key (%s)",
                        ru_keys_any(self->options->keys) ? "another" : "a", types);
}

static rsautl_status find_file_key(opening *self, const char *key_name, rsautl_error *err)
{
    const bool has_passphrase = ru_age_has_scrypt(&self->header);
    if (has_passphrase && self->header.count > 1) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the age header is invalid: a passphrase must be its only recipient");
    }
    if (!has_passphrase && key_name != NULL) {
        return RU_FAIL_HINT(
            err, RSAUTL_ERR_KEY,
            "give data with -i; a file of keys may be locked only with a passphrase",
            "is an age file that is encrypted to keys");
    }
    RU_TRY(try_keys(self, false, err));
    RU_TRY(try_keys(self, true, err));
    if (!self->search.found && has_passphrase) {
        RU_TRY(ru_age_scrypt_unwrap(self->options->ui, key_name, &self->search, err));
    }
    if (!self->search.found) {
        return refuse_keys(self, err);
    }
    bool valid = false;
    RU_TRY(ru_age_header_verify(&self->header, &self->search.file_key, &valid, err));
    if (!valid && self->search.is_salvaging) {
        ru_warn(self->options->ui, NULL, "the age header is damaged, but it still gave the key");
    } else if (!valid) {
        return RU_FAIL_HINT(
            err, RSAUTL_ERR_DATA, ru_salvage_hint,
            "the age header fails its integrity check: it is damaged or was changed");
    }
    return RSAUTL_OK;
}

static rsautl_status open_header(opening *self, const char *key_name, bool armored,
                                 rsautl_source *in, rsautl_error *err)
{
    self->search.header = &self->header;
    RU_TRY(ru_age_header_read(in, &self->header, err));
    ru_age_summarize(ru_age_has_scrypt(&self->header), armored, &self->summary);
    ru_age_note_recipients(&self->header, key_name == NULL ? self->options->ui : NULL);
    RU_TRY(find_file_key(self, key_name, err));
    if (self->options->summary != NULL) {
        *self->options->summary = self->summary;
    }
    return RSAUTL_OK;
}

static void clear_opening(opening *self)
{
    ru_age_header_clear(&self->header);
    ru_age_key_clear(&self->scratch);
    ru_wipe(&self->search, sizeof self->search);
}

/* Leaves in *top whatever it has built, also when it fails. */
static rsautl_status build(opening *self, const char *key_name, rsautl_source *in,
                           rsautl_source **top, rsautl_error *err)
{
    RU_TRY(ru_age_armor_source(in, top, err));
    const bool armored = *top != NULL;
    in = armored ? *top : in;
    RU_TRY(open_header(self, key_name, armored, in, err));
    rsautl_source *payload = NULL;
    RU_TRY(ru_age_payload_source(&self->search.file_key, self->options->pool, in, &payload, err));
    ru_source_adopt(payload, *top);
    *top = payload;
    return RSAUTL_OK;
}

rsautl_status ru_age_decrypt_open(const rsautl_decrypt_options *options, const char *key_name,
                                  rsautl_source *in, rsautl_source **plain, rsautl_error *err)
{
    if (options->signers != NULL) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "is an age file, which is never signed, and a signature is required");
    }
    opening self = {.options = options};
    rsautl_source *top = NULL;
    const rsautl_status status = build(&self, key_name, in, &top, err);
    clear_opening(&self);
    return ru_source_deliver(top, status, plain);
}

rsautl_status ru_age_open_view(const rsautl_decrypt_options *options, rsautl_source *in,
                               bool salvaging, ru_view **top, rsautl_error *err)
{
    bool armored = false;
    RU_TRY(ru_age_armor_detect(in, &armored, err));
    if (armored) {
        return RU_FAIL_WHOLE_ONLY(err, "is armored, so its chunks have no fixed offsets");
    }
    opening self = {.options = options, .search.is_salvaging = salvaging};
    rsautl_status status = open_header(&self, NULL, false, in, err);
    if (status == RSAUTL_OK) {
        status = ru_age_payload_view(&self.search.file_key, options->pool, in, top, err);
    }
    clear_opening(&self);
    return status;
}

/*
 * Without the key we cannot tell the last chunk from the others, so this finds only a cut that
 * leaves a chunk shorter than its tag.
 */
static rsautl_status check_payload_length(rsautl_source *in, rsautl_error *err)
{
    const uint64_t start = rsautl_source_position(in);
    RU_TRY(ru_source_drain(in, err));
    const uint64_t length = rsautl_source_position(in) - start;
    const uint64_t last = (length - RU_AGE_SALT_SIZE) % RU_AGE_SEALED_CHUNK_SIZE;
    const uint64_t shortest = RU_AGE_SALT_SIZE + RU_AGE_TAG_SIZE;
    if (length < shortest || (length > shortest && last > 0 && last <= RU_AGE_TAG_SIZE)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the age file is cut off: its last chunk is too short");
    }
    return RSAUTL_OK;
}

rsautl_status ru_age_inspect(rsautl_source *in, bool to_end, const rsautl_ui *ui,
                             rsautl_summary *summary, rsautl_error *err)
{
    summary->format = RSAUTL_FORMAT_AGE;
    rsautl_source *dearmored = NULL;
    RU_TRY(ru_age_armor_source(in, &dearmored, err));
    in = dearmored != NULL ? dearmored : in;
    ru_age_header header = {0};
    rsautl_status status = ru_age_header_read(in, &header, err);
    if (status == RSAUTL_OK) {
        ru_age_summarize(ru_age_has_scrypt(&header), dearmored != NULL, summary);
        ru_age_note_recipients(&header, ui);
        status = to_end ? check_payload_length(in, err) : RSAUTL_OK;
    }
    ru_age_header_clear(&header);
    rsautl_source_free(dearmored);
    return status;
}
