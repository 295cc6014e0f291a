/* The kernel on AVX2: four lanes of 29-bit limbs, whose products fit in a lane whole. */
#include "modexp/vector.h"

#ifdef __x86_64__
#include <immintrin.h>

typedef __m256i vec;

/* Six limbs, six columns, the other factor and a product take 14 of the 16 registers. */
#define LIMB_BITS 29
#define BLOCK ((size_t)6)
#define MAX_TERM (LIMB_MASK * LIMB_MASK)

#define KERNEL static __attribute__((target("avx2")))
#define INLINE static inline __attribute__((target("avx2"), always_inline))
#define UNROLL _Pragma("GCC unroll 20")

INLINE vec vec_all(uint64_t word)
{
    return _mm256_set1_epi64x((long long)word);
}

INLINE vec vec_add(vec a, vec b)
{
    return _mm256_add_epi64(a, b);
}

INLINE vec vec_sub(vec a, vec b)
{
    return _mm256_sub_epi64(a, b);
}

INLINE vec vec_and(vec a, vec b)
{
    return _mm256_and_si256(a, b);
}

INLINE vec vec_or(vec a, vec b)
{
    return _mm256_or_si256(a, b);
}

INLINE vec vec_left(vec a, vec counts)
{
    return _mm256_sllv_epi64(a, counts);
}

INLINE vec vec_right(vec a, vec counts)
{
    return _mm256_srlv_epi64(a, counts);
}

INLINE vec vec_right_by(vec a, int count)
{
    return _mm256_srli_epi64(a, count);
}

INLINE vec vec_add_low(vec sum, vec a, vec b)
{
    /* Given the intrinsic, clang multiplies all 64 bits of a factor that a loop keeps. */
    vec product;
    __asm__("vpmuludq %2, %1, %0" : "=x"(product) : "x"(a), "x"(b));
    sum = _mm256_add_epi64(sum, product);
    /* Keeps the compiler from making all the products of a column first, and spilling them. */
    __asm__ volatile("" : "+x"(sum));
    return sum;
}

INLINE vec vec_add_high(vec sum, vec a, vec b)
{
    (void)a;
    (void)b;
    return sum;
}

#include "modexp/kernel_body.h"

const ru_backend ru_backend_avx2 = RU_VECTOR_BACKEND(RSAUTL_BACKEND_AVX2, 4, 2);
#endif
