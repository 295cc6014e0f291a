#include "key/set.h"

#include <stdlib.h>

rsautl_status ru_keys_append(rsautl_keys *keys, const ru_key_type *type, void *key,
                             rsautl_format format, rsautl_error *err)
{
    ru_key_entry **end = &keys->entries;
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = malloc(sizeof **end);
    if (*end == NULL) {
        type->free(key);
        return RU_FAIL_MEMORY(err);
    }
    **end = (ru_key_entry){type, key, format, NULL};
    return RSAUTL_OK;
}

ru_key_entry *ru_keys_next(const rsautl_keys *keys, const ru_key_type *type,
                           const ru_key_entry *previous)
{
    ru_key_entry *entry = previous != NULL ? previous->next : keys != NULL ? keys->entries : NULL;
    while (entry != NULL && entry->type != type) {
        entry = entry->next;
    }
    return entry;
}

const ru_key *ru_keys_bare(const rsautl_keys *keys)
{
    const ru_key_entry *entry = ru_keys_next(keys, &ru_bare_key_type, NULL);
    return entry != NULL ? entry->key : NULL;
}

static void free_bare(void *key)
{
    ru_key_free(key);
}

const ru_key_type ru_bare_key_type = {"a bare key", free_bare};

static rsautl_status load_bare(rsautl_keys *keys, ru_span file, const char *name,
                               const rsautl_ui *ui, rsautl_error *err)
{
    ru_key *key = NULL;
    RU_TRY(ru_key_parse(file, name, keys->part, ui, &key, err));
    return ru_keys_append(keys, &ru_bare_key_type, key, RSAUTL_FORMAT_AUTO, err);
}

const ru_key_loader ru_bare_key_loader = {.load = load_bare,
                                          .holds_secret = ru_key_holds_secret,
                                          .needs_passphrase = ru_key_needs_passphrase};
