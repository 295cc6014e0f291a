#include "support/backends.h"

#define LANES 8
#define LIMB_BITS 52
#define BLOCK ((size_t)10)
#include "support/plain_lanes.h"

const ru_backend test_backend_plain52 = RU_VECTOR_BACKEND(RSAUTL_BACKEND_AVX512, LANES, 1);
