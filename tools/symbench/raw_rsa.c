#include "symbench/raw_rsa.h"

#include <openssl/rsa.h>
#include <stdlib.h>

#include "symbench/workload.h"

#define CHECKED_BLOCKS 4

/* Threads that shared a key would contend for its blinding, so each gets a copy. */
typedef struct batch {
    EVP_PKEY_CTX **contexts;
    atomic_size_t *taken; /* of the contexts */
    ru_direction direction;
    size_t block_size;
    const uint8_t *from;
    uint8_t *to;
} batch;

static EVP_PKEY_CTX *context_for(EVP_PKEY *pkey, ru_direction direction)
{
    EVP_PKEY *copy = EVP_PKEY_dup(pkey);
    EVP_PKEY_CTX *context = copy != NULL ? EVP_PKEY_CTX_new(copy, NULL) : NULL;
    EVP_PKEY_free(copy);
    if (context == NULL ||
        (direction == RU_ENCRYPT ? EVP_PKEY_encrypt_init : EVP_PKEY_decrypt_init)(context) != 1 ||
        EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) != 1) {
        EVP_PKEY_CTX_free(context);
        return NULL;
    }
    return context;
}

static rsautl_status operate(const batch *work, EVP_PKEY_CTX *context, size_t index,
                             rsautl_error *err)
{
    size_t length = work->block_size;
    const size_t at = index * length;
    const bool done =
        context != NULL && (work->direction == RU_ENCRYPT ? EVP_PKEY_encrypt : EVP_PKEY_decrypt)(
                               context, work->to + at, &length, work->from + at, length) == 1;
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "the RSA operation failed");
}

static rsautl_status operate_on_all(const void *context, bench_items *blocks, rsautl_error *err)
{
    const batch *work = context;
    EVP_PKEY_CTX *own = work->contexts[atomic_fetch_add(work->taken, 1)];
    for (size_t i = 0; bench_claim(blocks, &i);) {
        RU_TRY(operate(work, own, i, err));
    }
    return RSAUTL_OK;
}

/* `contexts` has a place for each thread, and a last one for the way back. */
static rsautl_status time_and_check(bench *b, const bench_job *job, EVP_PKEY *pkey, batch *work,
                                    size_t count, bench_trial *trial, rsautl_error *err)
{
    const size_t size = work->block_size;
    ru_span noise;
    RU_TRY(bench_prepare(b, count * size, 2 * count * size, &noise, err));
    work->from = memcpy(b->sealed.data, noise.data, noise.length);
    work->to = b->sealed.data + noise.length;
    for (size_t i = 0; i < count; i++) {
        b->sealed.data[i * size] = 0; /* below the modulus */
    }
    for (size_t i = 0; i < job->threads; i++) {
        /* A key's first operation sets up its blinding. */
        work->contexts[i] = context_for(pkey, work->direction);
        RU_TRY(operate(work, work->contexts[i], 0, err));
    }
    bench_start(trial);
    RU_TRY(bench_share_out(job->pool, count, operate_on_all, work, err));
    bench_stop(trial, 0);

    const batch back = {.direction = work->direction == RU_ENCRYPT ? RU_DECRYPT : RU_ENCRYPT,
                        .block_size = size,
                        .from = work->to,
                        .to = b->opened.data};
    work->contexts[job->threads] = context_for(pkey, back.direction);
    const size_t checked = ru_min(count, CHECKED_BLOCKS);
    for (size_t i = 0; i < checked; i++) {
        RU_TRY(operate(&back, work->contexts[job->threads], i, err));
    }
    return bench_check_same((ru_span){work->from, checked * size},
                            (ru_span){back.to, checked * size}, err);
}

rsautl_status bench_raw_rsa(bench *b, const bench_job *job, EVP_PKEY *pkey, ru_direction direction,
                            size_t count, bench_trial *trial, rsautl_error *err)
{
    atomic_size_t taken = 0;
    batch work = {.contexts = calloc(job->threads + 1, sizeof(EVP_PKEY_CTX *)),
                  .taken = &taken,
                  .direction = direction,
                  .block_size = (size_t)EVP_PKEY_get_size(pkey)};
    if (work.contexts == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    const rsautl_status status = time_and_check(b, job, pkey, &work, count, trial, err);
    for (size_t i = 0; i <= job->threads; i++) {
        EVP_PKEY_CTX_free(work.contexts[i]);
    }
    free(work.contexts);
    return status;
}
