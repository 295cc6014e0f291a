/*
 * A set of OpenPGP certificates, with or without their secrets. One thread uses a ring at a time.
 * What it hands out points into it and lives as long.
 */
#ifndef RU_FORMAT_PGP_KEY_RING_H
#define RU_FORMAT_PGP_KEY_RING_H

#include "format/pgp/key/file.h"
#include "format/pgp/key/validate.h"
#include "key/key.h"
#include "rsautl/format.h"

/* Primary keys and subkeys in one ring. */
#define RU_PGP_KEYS_MAX 4096
/* 2000-01-01, the date of every bare key, so that its key ID is the same everywhere. */
#define RU_PGP_BARE_CREATED 946684800

typedef struct ru_pgp_ring ru_pgp_ring;

RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_new(ru_pgp_ring **ring, rsautl_error *err);

/*
 * Adds every certificate in a file's content, which it copies. With RSAUTL_KEY_PRIVATE the file
 * must hold a secret. `ui` is asked when a locked secret is used, so it must outlive the ring.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_add(ru_pgp_ring *ring, ru_span file, const char *name,
                                                rsautl_key_part part, const rsautl_ui *ui,
                                                rsautl_error *err);

/* Adds a bare key as a version 4 key dated RU_PGP_BARE_CREATED. `key` may be freed afterwards. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_add_bare(ru_pgp_ring *ring, const ru_key *key,
                                                     rsautl_error *err);

/* The number of certificates; 0 for NULL. */
size_t ru_pgp_ring_count(const ru_pgp_ring *ring);

ru_pgp_cert *ru_pgp_ring_cert(const ru_pgp_ring *ring, size_t index);

/* Goes through every key of every certificate, from NULL to NULL. `ring` may be NULL. */
ru_pgp_key *ru_pgp_ring_next_key(const ru_pgp_ring *ring, const ru_pgp_key *key);

/* Appends the certificates without their secrets. No passphrase is needed. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_put_public(ru_buffer *out, const ru_pgp_ring *ring,
                                                       rsautl_error *err);

void ru_pgp_ring_free(ru_pgp_ring *ring);

#endif
