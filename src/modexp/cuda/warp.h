/*
 * The threads of a warp. The device and its simulation differ only in this file.
 *
 * A variable has a slot for each thread that the running code stands for: one on the device, and
 * the whole warp on the host, where they take turns in loops over `t`. A thread reads only its own
 * slot, except through shuffle and ballot, which all threads reach together.
 */
#ifndef RU_MODEXP_CUDA_WARP_H
#define RU_MODEXP_CUDA_WARP_H

#include <stdbool.h>

#include "modexp/cuda/job.h"

#ifdef __CUDACC__
#define SLOTS 1
#define DEVICE static __device__ __forceinline__
#define PRAGMA(text) _Pragma(#text)
#define UNROLL(count) PRAGMA(unroll count)
#else
#define SLOTS RU_CUDA_WARP
#define DEVICE static inline
#define UNROLL(count)
#endif

typedef struct word {
    uint32_t of[SLOTS];
} word;

/* Each thread gets the value of the thread that it names, modulo the size of a warp. */
DEVICE word shuffle(word value, word source)
{
    word got;
#ifdef __CUDACC__
    got.of[0] = __shfl_sync(UINT32_MAX, value.of[0], (int)(source.of[0] % RU_CUDA_WARP));
#else
    for (uint32_t t = 0; t < SLOTS; t++) {
        got.of[t] = value.of[source.of[t] % RU_CUDA_WARP];
    }
#endif
    return got;
}

/* Gathers a 0 or 1 from each thread. */
DEVICE uint32_t ballot(word bit)
{
#ifdef __CUDACC__
    return __ballot_sync(UINT32_MAX, (int)bit.of[0]);
#else
    uint32_t bits = 0;
    for (uint32_t t = 0; t < SLOTS; t++) {
        bits |= bit.of[t] << t;
    }
    return bits;
#endif
}

/*
 * A link in one thread's chain of multiply-adds: (high, low) += a * b, with a carry in unless it is
 * the first. The device keeps that carry in a flag, and makes one instruction of the pair.
 */
DEVICE void chain_link(uint32_t *carry, bool first, uint32_t *low, uint32_t *high, uint32_t a,
                       uint32_t b)
{
#ifdef __CUDACC__
    if (first) {
        asm volatile("mad.lo.cc.u32 %0, %1, %2, %0;" : "+r"(*low) : "r"(a), "r"(b));
    } else {
        asm volatile("madc.lo.cc.u32 %0, %1, %2, %0;" : "+r"(*low) : "r"(a), "r"(b));
    }
    asm volatile("madc.hi.cc.u32 %0, %1, %2, %0;" : "+r"(*high) : "r"(a), "r"(b));
#else
    const uint64_t low_sum = (uint64_t)a * b + *low + (first ? 0 : *carry);
    const uint64_t high_sum = (low_sum >> 32) + *high;
    *low = (uint32_t)low_sum;
    *high = (uint32_t)high_sum;
    *carry = (uint32_t)(high_sum >> 32);
#endif
}

/* The carry out of the last link. */
DEVICE uint32_t chain_end(uint32_t carry)
{
#ifdef __CUDACC__
    asm volatile("addc.u32 %0, 0, 0;" : "=r"(carry));
#endif
    return carry;
}

#endif
