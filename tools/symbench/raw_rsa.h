/* OpenSSL's RSA operation on bare blocks, with no padding or format: what `openssl speed` times. */
#ifndef SYMBENCH_RAW_RSA_H
#define SYMBENCH_RAW_RSA_H

#include <openssl/evp.h>

#include "cipher/cipher.h"
#include "symbench/bench.h"

/* Times `count` operations on the job's threads, and checks the first few by undoing them. */
RSAUTL_MUST_CHECK rsautl_status bench_raw_rsa(bench *b, const bench_job *job, EVP_PKEY *pkey,
                                              ru_direction direction, size_t count,
                                              bench_trial *trial, rsautl_error *err);

#endif
