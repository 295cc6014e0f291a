/*
 * The kernel over lane operations in plain C, which do just what the instructions do. Define LANES,
 * LIMB_BITS (29 or 52) and BLOCK first. TWIST(operation, lane, value) may spoil a result.
 */
#include "modexp/vector.h"

#ifndef TWIST
#define TWIST(operation, lane, value) (value)
#endif

typedef struct vec {
    uint64_t lane[LANES];
} vec;

#define KERNEL static
#define INLINE static inline
#define UNROLL

#define LANE_OPERATION(name, parameters, value)                                                    \
    static inline vec name parameters                                                              \
    {                                                                                              \
        vec result;                                                                                \
        for (size_t i = 0; i < LANES; i++) {                                                       \
            result.lane[i] = TWIST(#name, i, value);                                               \
        }                                                                                          \
        return result;                                                                             \
    }

#if LIMB_BITS == 29
#define MAX_TERM (LIMB_MASK * LIMB_MASK)

static inline uint64_t low_part(uint64_t a, uint64_t b)
{
    return (a & UINT32_MAX) * (b & UINT32_MAX);
}

static inline uint64_t high_part(uint64_t a, uint64_t b)
{
    (void)a;
    (void)b;
    return 0;
}
#else
#define MAX_TERM (2 * LIMB_MASK)

static inline uint64_t low_part(uint64_t a, uint64_t b)
{
    return a * b & ((UINT64_C(1) << 52) - 1);
}

/* By halves of 26 bits, as not every compiler has a 128-bit type. */
static inline uint64_t high_part(uint64_t a, uint64_t b)
{
    const uint64_t half = (UINT64_C(1) << 26) - 1;
    const uint64_t a0 = a & half, a1 = a >> 26 & half;
    const uint64_t b0 = b & half, b1 = b >> 26 & half;
    return a1 * b1 + ((a1 * b0 + a0 * b1 + (a0 * b0 >> 26)) >> 26);
}
#endif

/*
 * Keeps a shift in ordinary registers. clang would use SSE2's shifts, and valgrind reports a secret
 * count in those, although their time does not depend on it.
 */
static inline uint64_t scalar(uint64_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

LANE_OPERATION(vec_all, (uint64_t word), word)
LANE_OPERATION(vec_add, (vec a, vec b), a.lane[i] + b.lane[i])
LANE_OPERATION(vec_sub, (vec a, vec b), a.lane[i] - b.lane[i])
LANE_OPERATION(vec_and, (vec a, vec b), a.lane[i] & b.lane[i])
LANE_OPERATION(vec_or, (vec a, vec b), a.lane[i] | b.lane[i])
LANE_OPERATION(vec_left, (vec a, vec counts), scalar(a.lane[i] << counts.lane[i] % 64))
LANE_OPERATION(vec_right, (vec a, vec counts), scalar(a.lane[i] >> counts.lane[i] % 64))
LANE_OPERATION(vec_right_by, (vec a, int count), a.lane[i] >> count)
LANE_OPERATION(vec_add_low, (vec sum, vec a, vec b), sum.lane[i] + low_part(a.lane[i], b.lane[i]))
LANE_OPERATION(vec_add_high, (vec sum, vec a, vec b), sum.lane[i] + high_part(a.lane[i], b.lane[i]))

#include "modexp/kernel_body.h"
