#ifndef SYMBENCH_SUITES_H
#define SYMBENCH_SUITES_H

#include "symbench/bench.h"

/* Each readies its options and returns itself. A process runs one suite, once. */
const bench_suite *bench_answer_suite(void);
const bench_suite *bench_backup_suite(void);
const bench_suite *bench_ciphers_suite(void);
const bench_suite *bench_gpg_suite(void);
const bench_suite *bench_io_suite(void);
const bench_suite *bench_keygen_suite(void);
const bench_suite *bench_rsa_suite(void);
const bench_suite *bench_primes_suite(void);

#endif
