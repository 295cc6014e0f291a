#include "support/engines.h"

#define LANES 8
#define LIMB_BITS 52
#define BLOCK ((size_t)10)
#include "support/plain_lanes.h"

const ru_engine test_engine_plain52 = {RSAUTL_BACKEND_AVX512, LANES, &ru_vector_methods, &kernel};
