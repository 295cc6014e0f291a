/* Working out which keys of a certificate are valid. */
#ifndef RU_FORMAT_PGP_KEY_VALIDATE_H
#define RU_FORMAT_PGP_KEY_VALIDATE_H

#include "format/pgp/key/cert.h"

/* Fills in each key's standing and the preferences, once. A signature that fails is no error. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_cert_validate(ru_pgp_cert *cert, rsautl_error *err);

#endif
