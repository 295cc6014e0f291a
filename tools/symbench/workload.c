#include "symbench/workload.h"

#include <stdlib.h>

#include "base/random.h"
#include "par/pool.h"

static rsautl_status make_room(ru_buffer *buffer, size_t room, rsautl_error *err)
{
    buffer->length = 0;
    RU_TRY(ru_buffer_reserve(buffer, room, err));
    memset(buffer->data, 0, room);
    return RSAUTL_OK;
}

rsautl_status bench_prepare(bench *b, size_t length, size_t sealed_room, ru_span *plain,
                            rsautl_error *err)
{
    if (length > b->plain.length) {
        RU_TRY(ru_buffer_reserve(&b->plain, length, err));
        RU_TRY(ru_random(b->plain.data + b->plain.length, length - b->plain.length, err));
        b->plain.length = length;
    }
    *plain = (ru_span){b->plain.data, length};
    RU_TRY(make_room(&b->sealed, sealed_room, err));
    return make_room(&b->opened, length, err);
}

rsautl_status bench_check_same(ru_span plain, ru_span opened, rsautl_error *err)
{
    return ru_span_equal(plain, opened)
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_DATA, "the round trip did not give the data back");
}

typedef struct share {
    ru_job job;
    bench_worker worker;
    const void *context;
    bench_items *items;
    rsautl_status status;
    rsautl_error error;
} share;

static void run_share(ru_job *job, size_t thread)
{
    (void)thread;
    share *self = (share *)job;
    self->status = self->worker(self->context, self->items, &self->error);
}

rsautl_status bench_share_out(rsautl_pool *pool, size_t count, bench_worker worker,
                              const void *context, rsautl_error *err)
{
    const size_t threads = rsautl_pool_threads(pool);
    share *shares = calloc(threads, sizeof *shares);
    if (shares == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    bench_items items = {.count = count};
    for (size_t i = 0; i < threads; i++) {
        shares[i] =
            (share){.job.run = run_share, .worker = worker, .context = context, .items = &items};
        ru_pool_submit(pool, &shares[i].job);
    }
    rsautl_status status = RSAUTL_OK;
    for (size_t i = 0; i < threads; i++) {
        ru_pool_wait(pool, &shares[i].job);
        if (shares[i].status != RSAUTL_OK) {
            status = shares[i].status;
            *err = shares[i].error;
        }
    }
    free(shares);
    return status;
}
