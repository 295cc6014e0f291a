/* The entry point on the device. */
#include "modexp/cuda/power.h"

extern "C" __global__ void __launch_bounds__(RU_CUDA_BLOCK)
    RU_CUDA_KERNEL(uint8_t *memory, const ru_cuda_job job)
{
    run_thread(memory, &job, blockIdx.x * RU_CUDA_BLOCK + threadIdx.x);
}
