/* Inside a set of keys. */
#ifndef RU_CRYPT_KEYS_H
#define RU_CRYPT_KEYS_H

#include "format/pgp/key/ring.h"
#include "key/key.h"

typedef struct ru_bare_entry {
    ru_key *key;
    bool in_ring;
    struct ru_bare_entry *next;
} ru_bare_entry;

struct rsautl_keys {
    rsautl_key_part part;
    size_t file_count;
    ru_bare_entry *bare; /* in the order given */
    ru_pgp_ring *ring;
};

/* All keys as OpenPGP keys, which the bare ones become only now. NULL for no set or an empty one.
 */
RSAUTL_MUST_CHECK rsautl_status ru_keys_as_ring(rsautl_keys *keys, const ru_pgp_ring **ring,
                                                rsautl_error *err);

static inline bool ru_keys_any(const rsautl_keys *keys)
{
    return keys != NULL && keys->file_count > 0;
}

#endif
