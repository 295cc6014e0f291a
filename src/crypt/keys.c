#include "crypt/keys.h"

#include <stdlib.h>

#include "stream/fd.h"

rsautl_status rsautl_keys_new(rsautl_key_part part, rsautl_keys **keys, rsautl_error *err)
{
    rsautl_keys *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->part = part;
    *keys = made;
    return RSAUTL_OK;
}

static rsautl_status need_ring(rsautl_keys *keys, rsautl_error *err)
{
    return keys->ring != NULL ? RSAUTL_OK : ru_pgp_ring_new(&keys->ring, err);
}

static rsautl_status add_bare(rsautl_keys *keys, ru_span file, const char *name,
                              const rsautl_ui *ui, rsautl_error *err)
{
    ru_key *key = NULL;
    RU_TRY(ru_key_parse(file, name, keys->part, ui, &key, err));
    ru_bare_entry **end = &keys->bare;
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = calloc(1, sizeof **end);
    if (*end == NULL) {
        ru_key_free(key);
        return RU_FAIL_MEMORY(err);
    }
    (*end)->key = key;
    return RSAUTL_OK;
}

static rsautl_status add(rsautl_keys *keys, ru_span file, const char *name, const rsautl_ui *ui,
                         rsautl_error *err)
{
    if (file.length > RSAUTL_KEY_FILE_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "too large for a key file: the limit is %zu MiB",
                       RSAUTL_KEY_FILE_MAX / RU_MIB);
    }
    if (ru_pgp_is_key_file(file)) {
        RU_TRY(need_ring(keys, err));
        RU_TRY(ru_pgp_ring_add(keys->ring, file, name, keys->part, ui, err));
    } else {
        RU_TRY(add_bare(keys, file, name, ui, err));
    }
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

rsautl_status ru_keys_as_ring(rsautl_keys *keys, const ru_pgp_ring **ring, rsautl_error *err)
{
    *ring = NULL;
    if (!ru_keys_any(keys)) {
        return RSAUTL_OK;
    }
    RU_TRY(need_ring(keys, err));
    for (ru_bare_entry *entry = keys->bare; entry != NULL; entry = entry->next) {
        if (!entry->in_ring) {
            RU_TRY(
                ru_about(entry->key->name, ru_pgp_ring_add_bare(keys->ring, entry->key, err), err));
            entry->in_ring = true;
        }
    }
    *ring = keys->ring;
    return RSAUTL_OK;
}

void rsautl_keys_free(rsautl_keys *keys)
{
    if (keys == NULL) {
        return;
    }
    while (keys->bare != NULL) {
        ru_bare_entry *entry = keys->bare;
        keys->bare = entry->next;
        ru_key_free(entry->key);
        free(entry);
    }
    ru_pgp_ring_free(keys->ring);
    free(keys);
}
