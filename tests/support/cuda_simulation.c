#include "support/cuda_simulation.h"

#include "modexp/cuda/power.h"

void test_cuda_simulate(uint8_t *memory, const ru_cuda_job *job, uint32_t threads)
{
    /* Backwards, since a device promises no order. */
    for (uint32_t thread = threads; thread > 0;) {
        thread -= RU_CUDA_WARP;
        run_thread(memory, job, thread);
    }
}
