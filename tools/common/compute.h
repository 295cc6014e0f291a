/* The options that say what a program computes with. */
#ifndef CLI_COMPUTE_H
#define CLI_COMPUTE_H

#include "common/options.h"
#include "rsautl/backend.h"
#include "rsautl/pool.h"

/* -j, for a size_t that starts as 0. */
extern const cli_option cli_jobs_options[];

/* --backend, for a rsautl_backend. Parsing fails if that back end cannot run here. */
extern const cli_option cli_backend_options[];

/* 0 threads means one for each CPU. For one thread *pool is NULL, and the caller's thread works. */
RSAUTL_MUST_CHECK rsautl_status cli_pool_new(size_t threads, rsautl_pool **pool, rsautl_error *err);

#endif
