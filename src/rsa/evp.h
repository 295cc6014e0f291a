/* The `openssl` back end: a block at a time through EVP, with OpenSSL's own OAEP. */
#ifndef RU_RSA_EVP_H
#define RU_RSA_EVP_H

#include "rsa/block.h"

/* Only one thread may use it. Each call does what rsa.h says, for one block. */
typedef struct ru_rsa_evp ru_rsa_evp;

RSAUTL_MUST_CHECK rsautl_status ru_rsa_evp_new(const ru_rsa *rsa, ru_rsa_evp **evp,
                                               rsautl_error *err);
void ru_rsa_evp_free(ru_rsa_evp *evp);

RSAUTL_MUST_CHECK rsautl_status ru_rsa_evp_encrypt(ru_rsa_evp *evp, const ru_rsa_message *message,
                                                   uint8_t *block, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_rsa_evp_decrypt(ru_rsa_evp *evp, const uint8_t *block,
                                                   ru_rsa_opening *opening, uint8_t *payload,
                                                   rsautl_error *err);

#endif
