/* A set of keys is one list, whose entries know their own operations. */
#ifndef RU_KEY_SET_H
#define RU_KEY_SET_H

#include "base/buffer.h"
#include "key/key.h"
#include "rsautl/format.h"

/* A type of entry. A format finds the entries that it can use by the address of this table. */
typedef struct ru_key_type {
    const char *name; /* for messages, such as "an OpenPGP key" */
    void (*free)(void *key);
} ru_key_type;

/* The entry's key is a ru_key, which any format may use. */
extern const ru_key_type ru_bare_key_type;

typedef struct ru_key_entry {
    const ru_key_type *type;
    void *key;
    rsautl_format format; /* that this key selects as a recipient, or RSAUTL_FORMAT_AUTO */
    struct ru_key_entry *next;
} ru_key_entry;

/* A type of key file. */
typedef struct ru_key_loader {
    bool (*detect)(ru_span file);
    /* Adds the keys of a file that `detect` accepts. `ui` outlives the set, and `name` may not. */
    rsautl_status (*load)(rsautl_keys *keys, ru_span file, const char *name, const rsautl_ui *ui,
                          rsautl_error *err);
    /* Whether any file holds a secret of this type, usable or not. Ciphertext is none. */
    rsautl_status (*holds_secret)(ru_span file, bool *found, rsautl_error *err);
    /* Whether `load` would ask for a passphrase. NULL if it never does. */
    rsautl_status (*needs_passphrase)(ru_span file, bool *needed, rsautl_error *err);
} ru_key_loader;

/* It has no `detect`: it gets every file that no other loader accepts. */
extern const ru_key_loader ru_bare_key_loader;

/*
 * Detached signatures over the concatenation of some parts. One format provides them, and another
 * can use them without knowing which.
 */
typedef struct ru_signature_ops {
    /* Chooses and unlocks the key that `sign` will use. `ui` is for warnings. */
    rsautl_status (*prepare)(rsautl_keys *keys, const rsautl_ui *ui, rsautl_error *err);
    rsautl_status (*sign)(const rsautl_keys *keys, const ru_span *parts, size_t count,
                          ru_buffer *signature, rsautl_error *err);
    /* Puts the signer into `summary`, unless that is NULL. */
    rsautl_status (*verify)(rsautl_keys *keys, ru_span signature, const ru_span *parts,
                            size_t count, const rsautl_ui *ui, rsautl_summary *summary,
                            rsautl_error *err);
} ru_signature_ops;

struct rsautl_keys {
    rsautl_key_part part; /* PUBLIC or PRIVATE */
    bool is_lazy;         /* see RSAUTL_KEY_PRIVATE_LAZY */
    bool unlocks_all;     /* see RSAUTL_KEY_EITHER */
    size_t file_count;
    ru_key_entry *entries; /* in the order in which they were added */
    const ru_signature_ops *signatures;
    /* If set, each file that holds a private key is added to that set too, which is borrowed. */
    rsautl_keys *secrets;
};

/* Appends an entry. The set takes `key` over, also when this fails. */
RSAUTL_MUST_CHECK rsautl_status ru_keys_append(rsautl_keys *keys, const ru_key_type *type,
                                               void *key, rsautl_format format, rsautl_error *err);

/* The first entry of `type` that follows `previous`, or NULL. Either pointer may be NULL. */
ru_key_entry *ru_keys_next(const rsautl_keys *keys, const ru_key_type *type,
                           const ru_key_entry *previous);

/* The first bare key, or NULL. */
const ru_key *ru_keys_bare(const rsautl_keys *keys);

#define RU_FAIL_NOT_POST_QUANTUM(err)                                                              \
    RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "'rsakey generate age --pq' makes a key that is",            \
                 "this recipient is not post-quantum")

static inline bool ru_keys_any(const rsautl_keys *keys)
{
    return keys != NULL && keys->file_count > 0;
}

#endif
