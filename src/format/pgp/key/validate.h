/* Working out which keys of a certificate are valid. */
#ifndef RU_FORMAT_PGP_KEY_VALIDATE_H
#define RU_FORMAT_PGP_KEY_VALIDATE_H

#include "format/pgp/key/walk.h"

/* Fills in each key's standing and the preferences, once. A signature that fails is no error. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_cert_validate(ru_pgp_cert *cert, rsautl_error *err);

/*
 * Validates it even if that was done before, and gives the state of the pass. Free *walk, also
 * after a failure.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_cert_walk(ru_pgp_cert *cert, ru_pgp_walk **walk,
                                                 rsautl_error *err);

#endif
