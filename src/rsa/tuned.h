/* The tuned path: our own OAEP around a back end that takes a vector of blocks at a time. */
#ifndef RU_RSA_TUNED_H
#define RU_RSA_TUNED_H

#include "rsa/block.h"

/* Only one thread may use it. Each call does what rsa.h says of its namesake. */
typedef struct ru_rsa_tuned ru_rsa_tuned;

RSAUTL_MUST_CHECK rsautl_status ru_rsa_tuned_new(const ru_rsa *rsa, ru_rsa_tuned **tuned,
                                                 rsautl_error *err);
void ru_rsa_tuned_free(ru_rsa_tuned *tuned);

RSAUTL_MUST_CHECK rsautl_status ru_rsa_tuned_encrypt(ru_rsa_tuned *tuned,
                                                     const ru_rsa_message *messages, size_t count,
                                                     uint8_t *blocks, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_rsa_tuned_decrypt(ru_rsa_tuned *tuned, const uint8_t *blocks,
                                                     size_t count, ru_rsa_opening *openings,
                                                     uint8_t *payloads, rsautl_error *err);

#endif
