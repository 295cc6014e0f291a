#ifndef RU_BASE_CLOCK_H
#define RU_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define RU_MILLISECOND UINT64_C(1000000)
#define RU_SECOND UINT64_C(1000000000)

/* Nanoseconds on the monotonic clock. */
static inline uint64_t ru_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * RU_SECOND + (uint64_t)now.tv_nsec;
}

#endif
