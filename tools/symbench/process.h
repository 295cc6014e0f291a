/* The programs themselves on a file of one block, where their start is most of the time. */
#ifndef SYMBENCH_PROCESS_H
#define SYMBENCH_PROCESS_H

#include "cipher/cipher.h"
#include "symbench/message.h"

/*
 * Gives the mean time of several runs of the rsaencmt or rsadecmt that lies beside symbench, on
 * the job's threads. `keys` holds `pkey`.
 */
RSAUTL_MUST_CHECK rsautl_status bench_process(bench *b, const bench_job *job, EVP_PKEY *pkey,
                                              const bench_keys *keys, rsautl_backend backend,
                                              ru_direction direction, bench_trial *trial,
                                              rsautl_error *err);

#endif
