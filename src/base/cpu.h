/* The instructions that both this processor and the operating system support. */
#ifndef RU_BASE_CPU_H
#define RU_BASE_CPU_H

#include <stdbool.h>

/* Always false, except on x86-64. */
bool ru_cpu_has_avx2(void);
bool ru_cpu_has_avx512_ifma(void);

#endif
