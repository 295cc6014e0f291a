#include "format/age/plugin.h"

#include <stdlib.h>

#include "base/text.h"
#include "format/age/bech32.h"
#include "format/age/dialogue.h"

#define PROGRAM_PREFIX "age-plugin-"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_.+"
#define NAME_MAX_LENGTH 100
#define LABELS_MAX 64

/* These ignore the locale, in which "I" may not be the capital of "i". */
static char to_lower(uint8_t byte)
{
    return (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
}

static char to_upper(uint8_t byte)
{
    return (char)(byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte);
}

/* The name within a Bech32 prefix. It is empty if the prefix is no plugin's. */
static ru_span name_within(ru_span prefix, bool is_identity)
{
    const char *start = is_identity ? RU_AGE_PLUGIN_IDENTITY : RU_AGE_PLUGIN_RECIPIENT;
    if (!ru_text_starts_with(prefix, start) || prefix.length == strlen(start) ||
        (is_identity && prefix.data[prefix.length - 1] != '-')) {
        return (ru_span){0};
    }
    return (ru_span){prefix.data + strlen(start), prefix.length - strlen(start) - is_identity};
}

rsautl_status ru_age_plugin_key(ru_span prefix, ru_span bytes, ru_age_key *key, rsautl_error *err)
{
    const ru_span name = name_within(prefix, key->is_private);
    bool valid = name.length > 0 && name.length <= NAME_MAX_LENGTH;
    for (size_t i = 0; i < name.length; i++) {
        valid = valid && strchr(NAME_CHARACTERS, to_lower(name.data[i])) != NULL;
    }
    if (!valid) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "the age key is of no known type, and names no plugin");
    }
    /* A plugin expects a recipient in lower case and an identity in upper case. */
    char usual[sizeof RU_AGE_PLUGIN_IDENTITY + NAME_MAX_LENGTH + 1] = "";
    for (size_t i = 0; i < prefix.length; i++) {
        usual[i] = (key->is_private ? to_upper : to_lower)(prefix.data[i]);
    }
    key->kind = &ru_age_plugin;
    ru_bech32_put(&key->text, usual, bytes);
    return ru_buffer_check(&key->text, err);
}

ru_age_program ru_age_plugin_program(const ru_age_key *key)
{
    const uint8_t *separator = memrchr(key->text.data, '1', key->text.length);
    const ru_span prefix = {key->text.data, (size_t)(separator - key->text.data)};
    const ru_span name = name_within(prefix, key->is_private);
    ru_age_program program = {PROGRAM_PREFIX};
    for (size_t i = 0; i < name.length; i++) {
        program.text[strlen(PROGRAM_PREFIX) + i] = to_lower(name.data[i]);
    }
    return program;
}

/* Runs the plugin on a request that starts with the key and goes on with `rest`. */
static rsautl_status run(const ru_age_key *key, ru_age_dialogue *dialogue, const ru_buffer *rest,
                         rsautl_error *err)
{
    const ru_age_program program = ru_age_plugin_program(key);
    ru_buffer request = {.failed = rest->failed};
    ru_age_put_stanza(&request, key->is_private ? "add-identity " : "add-recipient ",
                      &(ru_age_stanza){.words = key->text});
    ru_buffer_put_span(&request, ru_buffer_span(rest));
    rsautl_status status = ru_buffer_check(&request, err);
    if (status == RSAUTL_OK) {
        ru_age_dialogue whole = *dialogue;
        whole.program = program.text;
        whole.request = ru_buffer_span(&request);
        whole.ui = key->ui;
        status = ru_age_dialogue_run(&whole, err);
    }
    ru_buffer_free(&request);
    return ru_about(key->name, status, err);
}

static int compare_labels(const void *first, const void *second)
{
    const ru_span *a = first;
    const ru_span *b = second;
    const int order = memcmp(a->data, b->data, ru_min(a->length, b->length));
    return order != 0 ? order : (a->length > b->length) - (a->length < b->length);
}

static rsautl_status take_labels(ru_age_wrapping *self, ru_cursor words, rsautl_error *err)
{
    ru_span labels[LABELS_MAX];
    size_t count = 0;
    while (words.rest.length > 0 && count < LABELS_MAX) {
        labels[count++] = ru_cursor_field(&words, ' ');
    }
    if (self->has_labels || words.rest.length > 0) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "it sends labels twice, or more than %d", LABELS_MAX);
    }
    self->has_labels = true;
    qsort(labels, count, sizeof *labels, compare_labels);
    for (size_t i = 0; i < count; i++) {
        ru_buffer_put(self->labels, " ", i > 0);
        ru_buffer_put_span(self->labels, labels[i]);
    }
    return RSAUTL_OK;
}

rsautl_status ru_age_take_wrapping(void *context, const ru_age_stanza *command, bool *known,
                                   rsautl_error *err)
{
    ru_age_wrapping *self = context;
    ru_cursor words = ru_cursor_over(ru_buffer_span(&command->words));
    const ru_span type = ru_cursor_field(&words, ' ');
    if (ru_span_equal(type, RU_SPAN_LITERAL("labels"))) {
        *known = true;
        return take_labels(self, words, err);
    }
    *known = ru_span_equal(type, RU_SPAN_LITERAL("recipient-stanza"));
    if (!*known) {
        return RSAUTL_OK;
    }
    if (!ru_span_equal(ru_cursor_field(&words, ' '), RU_SPAN_LITERAL("0")) ||
        words.rest.length == 0) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "its stanza has no type, or is for another file");
    }
    ru_age_stanza *stanza = NULL;
    RU_TRY(ru_age_header_add(self->header, RSAUTL_ERR_KEY, &stanza, err));
    ru_buffer_put_span(&stanza->words, words.rest);
    ru_buffer_put_span(&stanza->body, ru_buffer_span(&command->body));
    return RSAUTL_OK;
}

static rsautl_status wrap(const ru_age_key *key, const ru_age_file_key *file_key,
                          ru_age_header *header, ru_buffer *labels, rsautl_error *err)
{
    const size_t count_before = header->count;
    ru_age_wrapping wrapping = {.header = header, .labels = labels};
    ru_age_dialogue dialogue = {
        .state_machine = "recipient-v1", .take = ru_age_take_wrapping, .context = &wrapping};
    ru_age_stanza secret = {0};
    ru_buffer request = {0};
    ru_buffer_put(&secret.body, file_key->bytes, sizeof file_key->bytes);
    ru_age_put_stanza(&request, "wrap-file-key", &secret);
    ru_age_put_stanza(&request, "extension-labels", &(ru_age_stanza){0});
    const rsautl_status status = run(key, &dialogue, &request, err);
    ru_age_stanza_clear(&secret);
    ru_buffer_free(&request);
    RU_TRY(status);
    return header->count > count_before
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_KEY, "%s did not encrypt to this recipient",
                         ru_age_plugin_program(key).text);
}

rsautl_status ru_age_take_file_key(void *context, const ru_age_stanza *command, bool *known,
                                   rsautl_error *err)
{
    ru_buffer *file_key = context;
    *known = ru_age_word_is(command, 0, "file-key");
    if (!*known) {
        return RSAUTL_OK;
    }
    if (file_key->length > 0 || command->body.length != RU_AGE_FILE_KEY_SIZE ||
        !ru_span_equal(ru_buffer_span(&command->words), RU_SPAN_LITERAL("file-key 0"))) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "its file key is malformed, or comes twice");
    }
    ru_buffer_put_span(file_key, ru_buffer_span(&command->body));
    return ru_buffer_check(file_key, err);
}

static rsautl_status unwrap(ru_age_key *key, ru_age_search *search, rsautl_error *err)
{
    ru_buffer *last = &key->last_file_key;
    if (last->length > 0) {
        memcpy(search->file_key.bytes, last->data, RU_AGE_FILE_KEY_SIZE);
        RU_TRY(ru_age_header_verify(search->header, &search->file_key, &search->found, err));
    }
    if (search->found) {
        return RSAUTL_OK;
    }
    ru_buffer_free(last);
    ru_age_dialogue dialogue = {
        .state_machine = "identity-v1", .take = ru_age_take_file_key, .context = last};
    ru_buffer request = {0};
    for (size_t i = 0; i < search->header->count; i++) {
        ru_age_put_stanza(&request, "recipient-stanza 0 ", &search->header->stanzas[i]);
    }
    const rsautl_status status = run(key, &dialogue, &request, err);
    ru_buffer_free(&request);
    /*
     * A file key counts even if the plugin also reported an error, since the header's MAC will
     * check it.
     */
    search->found = last->length > 0;
    if (search->found) {
        memcpy(search->file_key.bytes, last->data, RU_AGE_FILE_KEY_SIZE);
    }
    return search->found ? RSAUTL_OK : status;
}

const ru_age_kind ru_age_plugin = {
    .type = "plugin", .is_external = true, .wrap = wrap, .unwrap = unwrap};
