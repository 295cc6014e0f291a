#include "support/backends.h"

#define LANES 4
#define LIMB_BITS 29
#define BLOCK ((size_t)6)
#include "support/plain_lanes.h"

const ru_backend test_backend_plain29 = RU_VECTOR_BACKEND(RSAUTL_BACKEND_AVX2, LANES, 1);
