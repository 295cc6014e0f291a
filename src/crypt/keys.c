/* Fills a set of keys, by handing each file to the loader that recognises it. */
#include <stdlib.h>

#include "crypt/formats.h"
#include "stream/fd.h"

rsautl_status rsautl_keys_new(rsautl_key_part part, rsautl_keys **keys, rsautl_error *err)
{
    rsautl_keys *made = malloc(sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    *made = (rsautl_keys){.part = part, .signatures = ru_signatures};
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

static rsautl_status add(rsautl_keys *keys, ru_span file, const char *name, const rsautl_ui *ui,
                         rsautl_error *err)
{
    if (file.length > RSAUTL_KEY_FILE_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "too large for a key file: the limit is %zu MiB",
                       RSAUTL_KEY_FILE_MAX / RU_MIB);
    }
    RU_TRY(loader_for(file)->load(keys, file, name, ui, err));
    keys->file_count++;
    return RSAUTL_OK;
}

rsautl_status rsautl_keys_add(rsautl_keys *keys, const void *data, size_t length, const char *name,
                              const rsautl_ui *ui, rsautl_error *err)
{
    return ru_about(name, add(keys, (ru_span){data, length}, name, ui, err), err);
}

rsautl_status rsautl_keys_add_file(rsautl_keys *keys, const char *path, const rsautl_ui *ui,
                                   rsautl_error *err)
{
    ru_buffer file = {0};
    rsautl_status status = ru_read_file(path, RSAUTL_KEY_FILE_MAX, &file, err);
    if (status == RSAUTL_OK) {
        status = rsautl_keys_add(keys, file.data, file.length, path, ui, err);
    } else if (err->subject[0] != '\0') {
        status = err->status = rsautl_class_of_errno(errno, RSAUTL_ERR_KEY);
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
