/* A fixed pool of threads. Wherever a call takes a pool, NULL means the caller's own thread. */
#ifndef RSAUTL_POOL_H
#define RSAUTL_POOL_H

#include <stddef.h>

#include "rsautl/error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RSAUTL_THREADS_MAX 1024

typedef struct rsautl_pool rsautl_pool;

/* The CPUs that affinity and the cgroup quota allow: 1 to RSAUTL_THREADS_MAX. */
size_t rsautl_cpu_count(void);

/* The threads run with all signals blocked. */
RSAUTL_MUST_CHECK rsautl_status rsautl_pool_new(size_t threads, rsautl_pool **pool,
                                                rsautl_error *err);

/* 1 for NULL. */
size_t rsautl_pool_threads(const rsautl_pool *pool);

/* Free whatever uses the pool first. Like every free function here, it accepts NULL. */
void rsautl_pool_free(rsautl_pool *pool);

#ifdef __cplusplus
}
#endif

#endif
