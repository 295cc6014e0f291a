/* The kernel on AVX-512 IFMA: eight lanes of 52-bit limbs, whose products come in two halves. */
#include "modexp/vector.h"

#ifdef __x86_64__
#include <immintrin.h>

typedef __m512i vec;

/* Ten columns take 22 of the 32 registers, and keep two four-cycle multipliers busy. */
#define LIMB_BITS 52
#define BLOCK ((size_t)10)
#define MAX_TERM (2 * LIMB_MASK)

#define KERNEL static __attribute__((target("avx512f,avx512ifma")))
#define INLINE static inline __attribute__((target("avx512f,avx512ifma"), always_inline))
#define UNROLL _Pragma("GCC unroll 20")

INLINE vec vec_all(uint64_t word)
{
    return _mm512_set1_epi64((long long)word);
}

INLINE vec vec_add(vec a, vec b)
{
    return _mm512_add_epi64(a, b);
}

INLINE vec vec_sub(vec a, vec b)
{
    return _mm512_sub_epi64(a, b);
}

/* With the intrinsics for these two, gcc copies every sum of a table scan twice. */
INLINE vec vec_and(vec a, vec b)
{
    return a & b;
}

INLINE vec vec_or(vec a, vec b)
{
    return a | b;
}

INLINE vec vec_left(vec a, vec counts)
{
    return _mm512_sllv_epi64(a, counts);
}

INLINE vec vec_right(vec a, vec counts)
{
    return _mm512_srlv_epi64(a, counts);
}

INLINE vec vec_right_by(vec a, unsigned count)
{
    return _mm512_srli_epi64(a, count);
}

INLINE vec vec_add_low(vec sum, vec a, vec b)
{
    return _mm512_madd52lo_epu64(sum, a, b);
}

INLINE vec vec_add_high(vec sum, vec a, vec b)
{
    return _mm512_madd52hi_epu64(sum, a, b);
}

#include "modexp/kernel_body.h"

const ru_backend ru_backend_avx512 = RU_VECTOR_BACKEND(RSAUTL_BACKEND_AVX512, 8, 8);
#endif
