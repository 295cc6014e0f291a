/* A job for the kernel: what the host and the device agree on. nvcc compiles this too. */
#ifndef RU_MODEXP_CUDA_JOB_H
#define RU_MODEXP_CUDA_JOB_H

#include <stddef.h>
#include <stdint.h>

#define RU_CUDA_KERNEL ru_cuda_kernel

enum {
    RU_CUDA_WARP = 32,
    RU_CUDA_BLOCK = 64, /* threads; few, so that one job spreads over many multiprocessors */
    RU_CUDA_LIMBS = 16, /* of 32 bits, in each thread */
    RU_CUDA_THREAD_BYTES = 4 * RU_CUDA_LIMBS,
    RU_CUDA_WINDOW_BITS = 4,
    RU_CUDA_TABLE_ENTRIES = 1 << RU_CUDA_WINDOW_BITS,
    RU_CUDA_SAVED_ENTRY = RU_CUDA_TABLE_ENTRIES, /* holds the power between two launches */
    RU_CUDA_ENTRIES,
    /*
     * A driver resets a GPU that keeps a display waiting for some seconds. So a launch is limited
     * to this many steps, each of which is RU_CUDA_LIMBS rows of a product in one warp. By a count
     * of the instructions, that is half a second on a small GPU. A warp is so slow alone that a
     * launch counts as having at least RU_CUDA_WARPS_MIN.
     */
    RU_CUDA_LAUNCH_STEPS = 1 << 22,
    RU_CUDA_WARPS_MIN = 64
};

/*
 * results = bases ^ exponents modulo moduli, for `count` numbers. A team of threads shares each
 * number, and R is 2 to the power of the bits that a team holds. Nothing in here is secret.
 */
typedef struct ru_cuda_job {
    uint32_t count;
    uint32_t team_size;
    uint32_t threads; /* of the launch, in whole blocks */
    size_t length;    /* of every number but the exponents */
    size_t exponent_length;
    /* This launch takes the exponents' bits below `high`, down to `low`. */
    size_t high;
    size_t low;
    /* Offsets into the job's memory, ascending. The first five hold big-endian numbers. */
    size_t moduli;
    size_t ones;  /* R modulo n */
    size_t bases; /* base * R modulo n */
    size_t exponents;
    size_t results;
    size_t tables; /* the kernel's own */
    size_t size;
} ru_cuda_job;

/* `length` is at most RU_CUDA_WARP * RU_CUDA_THREAD_BYTES. */
static inline ru_cuda_job ru_cuda_job_for(size_t count, size_t length, size_t exponent_length)
{
    const size_t team_size = (length - 1) / RU_CUDA_THREAD_BYTES + 1;
    const size_t teams_in_warp = team_size < RU_CUDA_WARP ? RU_CUDA_WARP / team_size : 1;
    const size_t warps = (count - 1) / teams_in_warp + 1;
    const size_t alignment = sizeof(uint32_t) * RU_CUDA_WARP;
    ru_cuda_job job;
    job.count = (uint32_t)count;
    job.team_size = (uint32_t)team_size;
    job.threads = (uint32_t)((warps * RU_CUDA_WARP - 1) / RU_CUDA_BLOCK + 1) * RU_CUDA_BLOCK;
    job.length = length;
    job.exponent_length = exponent_length;
    job.high = 8 * exponent_length;
    job.low = 0;
    job.moduli = 0;
    job.ones = job.moduli + count * length;
    job.bases = job.ones + count * length;
    job.exponents = job.bases + count * length;
    job.results = job.exponents + count * exponent_length;
    job.tables = (job.results + count * length + alignment - 1) / alignment * alignment;
    job.size = job.tables + (size_t)job.threads * RU_CUDA_ENTRIES * RU_CUDA_THREAD_BYTES;
    return job;
}

/* Raises job->low until the launch keeps to RU_CUDA_LAUNCH_STEPS, or has only one window. */
static inline void ru_cuda_job_bound(ru_cuda_job *job)
{
    const size_t warps = job->threads / RU_CUDA_WARP;
    const size_t steps =
        job->team_size * (warps > RU_CUDA_WARPS_MIN ? warps : (size_t)RU_CUDA_WARPS_MIN);
    const size_t products = RU_CUDA_LAUNCH_STEPS / steps;
    /* The first launch also fills the table, and the last one has a final product. */
    const size_t others = RU_CUDA_TABLE_ENTRIES + 1;
    const size_t windows = products > others ? (products - others) / (RU_CUDA_WINDOW_BITS + 1) : 0;
    const size_t bits = RU_CUDA_WINDOW_BITS * (windows > 0 ? windows : 1);
    job->low = job->high > bits ? job->high - bits : 0;
}

#endif
