/* The instructions that both this processor and the operating system support. */
#ifndef RU_BASE_CPU_H
#define RU_BASE_CPU_H

#include <stdbool.h>

/* Always false, except on x86-64. */
bool ru_cpu_has_avx2(void);
bool ru_cpu_has_avx512_ifma(void);

/*
 * Call this after ISA-L, whose version 2.30 leaves the upper halves of the vector registers in use.
 * On Intel's processors that slows down the thread's later SSE code, such as zlib's, by about 6%.
 */
void ru_cpu_zero_upper(void);

#endif
