/* Revocations of keys, subkeys and user IDs, which count wherever they stand in a certificate. */
#ifndef RU_FORMAT_PGP_KEY_REVOCATION_H
#define RU_FORMAT_PGP_KEY_REVOCATION_H

#include "format/pgp/key/walk.h"

/* For the pass that follows the bindings. Other signatures have no effect. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_apply_revocation(ru_pgp_walk *w,
                                                        const ru_pgp_signature *signature,
                                                        rsautl_error *err);

#endif
