/* OpenPGP as a row of the table of formats, and its keys as an entry of a set of keys. */
#ifndef RU_FORMAT_PGP_FORMAT_H
#define RU_FORMAT_PGP_FORMAT_H

#include "format/format.h"
#include "format/pgp/key/ring.h"

extern const ru_format ru_pgp_format;
extern const ru_signature_ops ru_pgp_signature_ops;

/*
 * The set's OpenPGP keys as one ring, to which its bare keys are added now. *ring is NULL for no
 * set or an empty one.
 */
RSAUTL_MUST_CHECK rsautl_status ru_keys_as_ring(rsautl_keys *keys, const ru_pgp_ring **ring,
                                                rsautl_error *err);

#endif
