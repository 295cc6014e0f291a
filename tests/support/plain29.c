#include "support/engines.h"

#define LANES 4
#define LIMB_BITS 29
#define BLOCK ((size_t)6)
#include "support/plain_lanes.h"

const ru_engine test_engine_plain29 = {RSAUTL_BACKEND_AVX2, LANES, &ru_vector_methods, &kernel};
