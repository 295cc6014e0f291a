/*
 * Nothing can check an encrypted block without the private key, and a kernel's loops differ with
 * the size of the key. So each thread first tries its engine on the key itself.
 */
#ifndef RU_RSA_PROBE_H
#define RU_RSA_PROBE_H

#include "rsa/rsa.h"

/* RSAUTL_ERR_SYSTEM unless every lane agrees with OpenSSL on one public operation. */
RSAUTL_MUST_CHECK rsautl_status ru_rsa_probe(const ru_rsa *rsa, rsautl_error *err);

#endif
