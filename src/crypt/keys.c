/* Fills a set of keys, by handing each file to the loader that recognises it. */
#include "crypt/keys.h"

#include <stdlib.h>

#include "base/pem.h"
#include "base/text.h"
#include "crypt/formats.h"
#include "key/mlkem.h"
#include "rsautl/file.h"
#include "stream/source.h"

rsautl_status rsautl_keys_new(rsautl_key_part part, rsautl_keys **keys, rsautl_error *err)
{
    rsautl_keys *made = malloc(sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    const bool is_lazy = part == RSAUTL_KEY_PRIVATE_LAZY;
    const bool unlocks_all = part == RSAUTL_KEY_EITHER;
    *made = (rsautl_keys){.part = is_lazy       ? RSAUTL_KEY_PRIVATE
                                  : unlocks_all ? RSAUTL_KEY_PUBLIC
                                                : part,
                          .unlocks_all = unlocks_all,
                          .is_lazy = is_lazy,
                          .signatures = ru_signatures};
    *keys = made;
    return RSAUTL_OK;
}

static const ru_key_loader *loader_for(ru_span file)
{
    for (const ru_format *const *format = ru_formats; *format != NULL; format++) {
        const ru_key_loader *loader = (*format)->key_loader;
        if (loader != NULL && loader->detect(file)) {
            return loader;
        }
    }
    return &ru_bare_key_loader;
}

typedef struct locked_file {
    ru_buffer content; /* emptied once it has been tried */
    const rsautl_ui *ui;
    rsautl_error failure;
    char name[];
} locked_file;

static void free_locked(void *file)
{
    ru_buffer_free(&((locked_file *)file)->content);
    free(file);
}

static const ru_key_type locked_type = {"a locked key", free_locked};

static rsautl_status put_aside(rsautl_keys *keys, ru_span content, const char *name,
                               const rsautl_ui *ui, rsautl_error *err)
{
    const size_t name_size = strlen(name) + 1;
    locked_file *file = calloc(1, sizeof *file + name_size);
    if (file == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    memcpy(file->name, name, name_size);
    file->ui = ui;
    RU_TRY(ru_keys_append(keys, &locked_type, file, RSAUTL_FORMAT_AUTO, err));
    ru_buffer_put_span(&file->content, content);
    return ru_buffer_check(&file->content, err);
}

/* The first locked file that has not been tried, or with `failed` the first that stayed locked. */
static locked_file *find_locked(const rsautl_keys *keys, bool failed)
{
    for (const ru_key_entry *entry = ru_keys_next(keys, &locked_type, NULL); entry != NULL;
         entry = ru_keys_next(keys, &locked_type, entry)) {
        locked_file *file = entry->key;
        if (failed ? file->failure.status != RSAUTL_OK : file->content.length > 0) {
            return file;
        }
    }
    return NULL;
}

bool ru_keys_has_usable(const rsautl_keys *keys)
{
    const ru_key_entry *entry = keys != NULL ? keys->entries : NULL;
    while (entry != NULL && entry->type == &locked_type) {
        entry = entry->next;
    }
    return entry != NULL;
}

bool ru_keys_has_untried(const rsautl_keys *keys)
{
    return find_locked(keys, false) != NULL;
}

rsautl_status ru_keys_unlock_next(rsautl_keys *keys, rsautl_error *err)
{
    locked_file *file = find_locked(keys, false);
    if (file == NULL) {
        return RSAUTL_OK;
    }
    const ru_span content = ru_buffer_span(&file->content);
    rsautl_error *failure = &file->failure;
    const rsautl_status status =
        ru_about(file->name,
                 loader_for(content)->load(keys, content, file->name, file->ui, failure), failure);
    failure->status = status;
    ru_buffer_free(&file->content);
    if (status == RSAUTL_OK || status == RSAUTL_ERR_KEY) {
        return RSAUTL_OK;
    }
    *err = *failure;
    return status;
}

const rsautl_error *ru_keys_unlock_failure(const rsautl_keys *keys)
{
    const locked_file *file = find_locked(keys, true);
    return file != NULL ? &file->failure : NULL;
}

static rsautl_status add(rsautl_keys *keys, ru_span file, const char *name, const rsautl_ui *ui,
                         rsautl_error *err)
{
    if (file.length > RSAUTL_KEY_FILE_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "too large for a key file: the limit is %zu MiB",
                       RSAUTL_KEY_FILE_MAX / RU_MIB);
    }
    const ru_key_loader *loader = loader_for(file);
    bool waits = false;
    if (keys->is_lazy && loader->needs_passphrase != NULL) {
        RU_TRY(loader->needs_passphrase(file, &waits, err));
    }
    RU_TRY(waits ? put_aside(keys, file, name != NULL ? name : "", ui, err)
                 : loader->load(keys, file, name, ui, err));
    keys->file_count++;
    return RSAUTL_OK;
}

/* A file that needs a passphrase counts as secret, since we cannot see what it holds. */
static rsautl_status may_be_secret(ru_span file, bool *is_secret, rsautl_error *err)
{
    const ru_key_loader *loader = loader_for(file);
    RU_TRY(ru_bare_key_loader.holds_secret(file, is_secret, err));
    RU_TRY(*is_secret ? RSAUTL_OK : loader->holds_secret(file, is_secret, err));
    return !*is_secret && loader->needs_passphrase != NULL
               ? loader->needs_passphrase(file, is_secret, err)
               : RSAUTL_OK;
}

rsautl_status rsautl_keys_add(rsautl_keys *keys, const void *data, size_t length, const char *name,
                              const rsautl_ui *ui, rsautl_error *err)
{
    const ru_span file = {data, length};
    RU_TRY(ru_about(name, add(keys, file, name, ui, err), err));
    bool is_secret = false;
    if (keys->secrets != NULL) {
        RU_TRY(ru_about(name, may_be_secret(file, &is_secret, err), err));
    }
    for (keys = keys->secrets; is_secret && keys != NULL; keys = keys->secrets) {
        RU_TRY(ru_about(name, add(keys, file, name, ui, err), err));
    }
    return RSAUTL_OK;
}

bool rsautl_is_key_text(const char *text)
{
    return loader_for(ru_span_of(text)) != &ru_bare_key_loader;
}

rsautl_status rsautl_post_quantum_check(rsautl_error *err)
{
    return ru_mlkem_check(&ru_mlkem768, err);
}

/* A key file that cannot be read is a fault of the key, unless resources ran out. */
static rsautl_status blame_key(rsautl_status status, rsautl_error *err)
{
    if (status == RSAUTL_ERR_SYSTEM && err->subject[0] != '\0') {
        status = err->status = rsautl_class_of_errno(errno, RSAUTL_ERR_KEY);
    }
    return status;
}

rsautl_status rsautl_keys_add_source(rsautl_keys *keys, rsautl_source *source, const char *name,
                                     const rsautl_ui *ui, rsautl_error *err)
{
    ru_buffer file = {0};
    rsautl_status status = blame_key(ru_source_slurp(source, RSAUTL_KEY_FILE_MAX, &file, err), err);
    if (status == RSAUTL_OK) {
        status = rsautl_keys_add(keys, file.data, file.length, name, ui, err);
    }
    ru_buffer_free(&file);
    return status;
}

rsautl_status rsautl_keys_add_file(rsautl_keys *keys, const char *path, const rsautl_ui *ui,
                                   rsautl_error *err)
{
    rsautl_source *source = NULL;
    RU_TRY(blame_key(rsautl_file_source(path, &source, err), err));
    const rsautl_status status = rsautl_keys_add_source(keys, source, path, ui, err);
    rsautl_source_free(source);
    return status;
}

/* Drops the zero bytes of UTF-16. We cannot use such a key, but must still not overwrite it. */
static void narrow_utf16(ru_buffer *text)
{
    size_t length = 0;
    for (size_t i = 0; i < text->length; i++) {
        text->data[length] = text->data[i];
        length += text->data[i] != 0;
    }
    text->length = length;
}

rsautl_status rsautl_holds_private_key(rsautl_source *source, bool *found, rsautl_error *err)
{
    *found = false;
    ru_buffer file = {0};
    /* Of a file that is too large for a key file, only the start is examined. */
    const uint64_t length = rsautl_source_length(source);
    const bool is_large = length != RSAUTL_LENGTH_UNKNOWN && length > RSAUTL_KEY_FILE_MAX;
    rsautl_status status =
        ru_source_slurp(source, is_large ? 64 * RU_KIB : RSAUTL_KEY_FILE_MAX, &file, err);
    if (ru_text_is_utf16(ru_buffer_span(&file))) {
        narrow_utf16(&file);
    }
    if (status == RSAUTL_OK) {
        status = ru_bare_key_loader.holds_secret(ru_buffer_span(&file), found, err);
    }
    for (const ru_format *const *format = ru_formats;
         *format != NULL && status == RSAUTL_OK && !*found; format++) {
        if ((*format)->key_loader != NULL) {
            status = (*format)->key_loader->holds_secret(ru_buffer_span(&file), found, err);
        }
    }
    ru_buffer_free(&file);
    return status;
}

void rsautl_keys_free(rsautl_keys *keys)
{
    while (keys != NULL && keys->entries != NULL) {
        ru_key_entry *entry = keys->entries;
        keys->entries = entry->next;
        entry->type->free(entry->key);
        free(entry);
    }
    free(keys);
}
