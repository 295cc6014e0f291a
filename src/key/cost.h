/* Limits the work of trying a passphrase, since a key file could ask for years of hashing. */
#ifndef RU_KEY_COST_H
#define RU_KEY_COST_H

#include <openssl/x509.h>
#include <stdint.h>

#include "base/error.h"

/* The rounds of hashing that trying one passphrase on one file may take. */
#define RU_KEY_ROUNDS_MAX UINT64_C(30000000)

/* Each adds to *spent, and fails once that passes the limit. `rounds` may be NULL. */
RSAUTL_MUST_CHECK rsautl_status ru_key_spend_rounds(const ASN1_INTEGER *rounds, uint64_t *spent,
                                                    rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_key_spend_on(const X509_ALGOR *scheme, uint64_t *spent,
                                                rsautl_error *err);

#endif
