#include "format/age/key_file.h"

#include "base/text.h"
#include "base/ui.h"
#include "format/age/armor.h"
#include "format/age/decrypt.h"
#include "format/age/key.h"
#include "key/openssh/openssh.h"

typedef struct loading {
    rsautl_keys *keys;
    const char *name;
    const rsautl_ui *ui;
    size_t line_number;
    size_t added;
    size_t public_count; /* of public keys in a file from which private ones are wanted */
    size_t passed_over;
} loading;

static ru_cursor text_of(ru_span file)
{
    const ru_span mark = RU_SPAN_LITERAL("\xEF\xBB\xBF");
    return ru_cursor_over(ru_span_after(file, ru_span_starts_with(file, mark) ? mark.length : 0));
}

/* A line ends with LF, CRLF or CR. It is given without blanks around it, and a comment as empty. */
static ru_span take_line(ru_cursor *text)
{
    const ru_span line = ru_span_trim(ru_cursor_take(text, ru_span_first_line(text->rest).length));
    ru_cursor_take(text, ru_span_starts_with(text->rest, RU_SPAN_LITERAL("\r\n")) ? 2 : 1);
    return line.length > 0 && line.data[0] == '#' ? (ru_span){0} : line;
}

static bool is_encrypted(ru_span file)
{
    return ru_span_starts_with(file, RU_SPAN_LITERAL(RU_AGE_MAGIC)) ||
           ru_span_starts_with(ru_span_trim(file),
                               RU_SPAN_LITERAL("-----BEGIN " RU_AGE_ARMOR_LABEL));
}

static bool is_ssh_block(const ru_pem_block *block)
{
    return strcmp(block->label, RU_SSH_PRIVATE_LABEL) == 0;
}

/* A file with any other PEM block, or with binary data, is left to the other loaders. */
static bool detect(ru_span file)
{
    if (is_encrypted(file)) {
        return true;
    }
    if (file.length == 0 || memchr(file.data, '\0', file.length) != NULL) {
        return false;
    }
    bool found = false;
    ru_pem_block block;
    for (ru_cursor text = ru_cursor_over(file); ru_pem_next(&text, &block); found = true) {
        if (!is_ssh_block(&block)) {
            return false;
        }
    }
    for (ru_cursor text = text_of(file); !found && text.rest.length > 0;) {
        const ru_span line = take_line(&text);
        ru_ssh_line parts;
        found = ru_age_classify(line) != RU_AGE_OTHER_TEXT || ru_ssh_split_line(line, &parts);
    }
    return found;
}

static rsautl_status add(loading *self, const ru_key_type *type, void *key, bool is_private,
                         rsautl_error *err)
{
    if (self->keys->part == RSAUTL_KEY_PRIVATE && !is_private) {
        self->public_count++;
        type->free(key);
    } else {
        self->added++;
        RU_TRY(ru_keys_append(self->keys, type, key, RSAUTL_FORMAT_AGE, err));
    }
    return RSAUTL_OK;
}

static rsautl_status check_room(const loading *self, rsautl_error *err)
{
    return self->added + self->public_count + self->passed_over < RU_AGE_FILE_KEYS_MAX
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_KEY, "the file is over the limit of %d keys",
                         RU_AGE_FILE_KEYS_MAX);
}

static rsautl_status load_ssh_line(loading *self, const ru_ssh_line *line, rsautl_error *err)
{
    ru_key *key = NULL;
    const bool is_revoked = ru_text_starts_with(line->before, "@revoked");
    if (!is_revoked) {
        RU_TRY(ru_ssh_read_line(line, self->name, &key, err));
    }
    if (key != NULL && self->keys->part == RSAUTL_KEY_PUBLIC) {
        ru_key_warn_if_weak(key, self->ui);
        if (ru_text_find(line->before, "cert-authority") < line->before.length) {
            ru_warn(self->ui, self->name,
                    "line %zu: this is a certificate authority's key, not its users'",
                    self->line_number);
        }
    }
    if (key != NULL) {
        return add(self, &ru_bare_key_type, key, false, err);
    }
    if (self->keys->part == RSAUTL_KEY_PRIVATE) {
        self->public_count++;
        return RSAUTL_OK;
    }
    self->passed_over++;
    ru_warn(self->ui, self->name, "line %zu: the %.*s key is passed over, since %s",
            self->line_number, (int)ru_min(line->type.length, 64), line->type.data,
            is_revoked ? "it is revoked" : "age cannot use it");
    return RSAUTL_OK;
}

/* Any line may be a secret, so no error quotes one. */
static rsautl_status load_line(loading *self, ru_span line, rsautl_error *err)
{
    RU_TRY(check_room(self, err));
    ru_ssh_line parts;
    if (ru_age_classify(line) != RU_AGE_IDENTITY_TEXT && ru_ssh_split_line(line, &parts)) {
        return load_ssh_line(self, &parts, err);
    }
    if (ru_age_classify(line) == RU_AGE_OTHER_TEXT) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "each key needs one whole line, and a comment starts with #",
                            "this is neither an age key nor an SSH public key");
    }
    size_t length = 0;
    while (length < line.length && !ru_is_blank(line.data[length])) {
        length++;
    }
    const ru_span rest = ru_span_trim(ru_span_after(line, length));
    if (rest.length > 0 && rest.data[0] != '#') {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "each key needs a line of its own, and a comment starts with #",
                            "other text follows the age key");
    }
    ru_age_key *key = NULL;
    RU_TRY(ru_age_key_parse((ru_span){line.data, length}, self->name, self->ui, &key, err));
    return add(self, &ru_age_key_type, key, key->is_private, err);
}

static rsautl_status load_lines(loading *self, ru_span file, rsautl_error *err)
{
    for (ru_cursor text = text_of(file); text.rest.length > 0;) {
        const ru_span line = take_line(&text);
        self->line_number++;
        const rsautl_status status = line.length > 0 ? load_line(self, line, err) : RSAUTL_OK;
        if (status != RSAUTL_OK && (self->line_number > 1 || text.rest.length > 0)) {
            rsautl_error_set(err, status, err->hint, "line %zu: %s", self->line_number,
                             err->message);
        }
        RU_TRY(status);
    }
    return RSAUTL_OK;
}

/* Text around a private key is ignored, as it is around any other PEM block. */
static rsautl_status load_plain(loading *self, ru_span file, rsautl_error *err)
{
    const rsautl_key_part part = self->keys->unlocks_all ? RSAUTL_KEY_PRIVATE : self->keys->part;
    ru_pem_block block;
    for (ru_cursor text = ru_cursor_over(file); ru_pem_next(&text, &block);) {
        ru_key *key = NULL;
        RU_TRY(check_room(self, err));
        RU_TRY(ru_ssh_read_private(&block, self->name, part, self->ui, &key, err));
        ru_key_warn_if_weak(key, self->ui);
        RU_TRY(add(self, &ru_bare_key_type, key, key->is_private, err));
    }
    if (self->added == 0) {
        RU_TRY(load_lines(self, file, err));
    }
    if (self->added > 0) {
        return RSAUTL_OK;
    }
    return self->public_count > 0
               ? RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "only the private key can decrypt or sign",
                              "is a public key, and a private key is needed")
               : RU_FAIL_HINT(err, RSAUTL_ERR_KEY, RU_SSH_TYPES_HINT,
                              "holds no key that can be used");
}

static rsautl_status decrypt(const loading *self, ru_span file, ru_buffer *plain, rsautl_error *err)
{
    const rsautl_decrypt_options options = {.ui = self->ui};
    rsautl_source *in = NULL;
    rsautl_source *content = NULL;
    RU_TRY(rsautl_memory_source(file.data, file.length, &in, err));
    rsautl_status status = ru_age_decrypt_open(&options, self->name, in, &content, err);
    if (status == RSAUTL_OK) {
        status = ru_source_slurp(content, RSAUTL_KEY_FILE_MAX, plain, err);
    }
    rsautl_source_free(content);
    rsautl_source_free(in);
    if (status == RSAUTL_ERR_DATA) {
        status = err->status = RSAUTL_ERR_KEY;
    }
    return status;
}

static rsautl_status load(rsautl_keys *keys, ru_span file, const char *name, const rsautl_ui *ui,
                          rsautl_error *err)
{
    loading self = {.keys = keys, .name = name != NULL ? name : "", .ui = ui};
    if (!is_encrypted(file)) {
        return load_plain(&self, file, err);
    }
    ru_buffer plain = {0};
    rsautl_status status = decrypt(&self, file, &plain, err);
    const ru_span content = ru_buffer_span(&plain);
    if (status == RSAUTL_OK) {
        status = detect(content) && !is_encrypted(content)
                     ? load_plain(&self, content, err)
                     : RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "give a key with -k, and the data with -i",
                                    "is an age file that holds no age or OpenSSH key");
    }
    ru_buffer_free(&plain);
    return status;
}

/* This looks only for age identities, since the bare loader recognises OpenSSH private keys. */
static rsautl_status holds_secret(ru_span file, bool *found, rsautl_error *err)
{
    (void)err;
    *found = false;
    const ru_span start = {file.data,
                           file.length > 0 ? strnlen((const char *)file.data, file.length) : 0};
    for (ru_cursor text = text_of(start); !*found && text.rest.length > 0;) {
        *found = ru_age_classify(take_line(&text)) == RU_AGE_IDENTITY_TEXT;
    }
    return RSAUTL_OK;
}

static rsautl_status needs_passphrase(ru_span file, bool *needed, rsautl_error *err)
{
    *needed = is_encrypted(file);
    ru_pem_block block;
    for (ru_cursor text = ru_cursor_over(file); !*needed && ru_pem_next(&text, &block);) {
        RU_TRY(ru_ssh_is_locked(&block, needed, err));
    }
    return RSAUTL_OK;
}

const ru_key_loader ru_age_key_loader = {detect, load, holds_secret, needs_passphrase};
