#include "base/cpu.h"

/*
 * The compiler's run-time library reads CPUID once, and reports an extension only if XCR0 shows
 * that the operating system saves its registers.
 */
#ifdef __x86_64__
#define SUPPORTS(feature) (__builtin_cpu_init(), __builtin_cpu_supports(feature) != 0)
#else
#define SUPPORTS(feature) false
#endif

bool ru_cpu_has_avx2(void)
{
    return SUPPORTS("avx2");
}

bool ru_cpu_has_avx512_ifma(void)
{
    /* Code that is compiled for AVX-512 may contain AVX2 instructions too. */
    return ru_cpu_has_avx2() && SUPPORTS("avx512f") && SUPPORTS("avx512ifma");
}

void ru_cpu_zero_upper(void)
{
#ifdef __x86_64__
    if (SUPPORTS("avx")) {
        __asm__ volatile("vzeroupper");
    }
#endif
}
