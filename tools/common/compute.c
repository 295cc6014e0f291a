#include "common/compute.h"

#include "common/values.h"

static rsautl_status set_threads(void *field, const char *text, rsautl_error *err)
{
    uint64_t threads = 0;
    RSAUTL_TRY(cli_parse_number(text, 1, RSAUTL_THREADS_MAX, &threads, err));
    *(size_t *)field = (size_t)threads;
    return RSAUTL_OK;
}

static rsautl_status set_backend(void *field, const char *text, rsautl_error *err)
{
    const char *names[16];
    size_t count = 0;
    while (count < CLI_COUNT(names) &&
           (names[count] = rsautl_backend_name((rsautl_backend)count)) != NULL) {
        count++;
    }
    size_t index = 0;
    RSAUTL_TRY(cli_parse_choice(text, names, count, &index, err));
    *(rsautl_backend *)field = (rsautl_backend)index;
    return rsautl_backend_check((rsautl_backend)index, err);
}

const cli_option cli_jobs_options[] = {
    {'j', "jobs", "N", set_threads, 0, "use N threads (default: one for each CPU)"}, {0}};

const cli_option cli_backend_options[] = {
    {0, "backend", "NAME", set_backend, 0, "auto (default), openssl, avx2, avx512 or cuda"}, {0}};

rsautl_status cli_pool_new(size_t threads, rsautl_pool **pool, rsautl_error *err)
{
    const size_t count = threads != 0 ? threads : rsautl_cpu_count();
    *pool = NULL;
    return count == 1 ? RSAUTL_OK : rsautl_pool_new(count, pool, err);
}
