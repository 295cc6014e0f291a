/* The entry point on the device. Its name is RU_CUDA_KERNEL_NAME. */
#include "modexp/cuda/power.h"

extern "C" __global__ void __launch_bounds__(RU_CUDA_BLOCK)
    ru_cuda_kernel(uint8_t *memory, const ru_cuda_job job)
{
    run_thread(memory, &job, blockIdx.x * RU_CUDA_BLOCK + threadIdx.x);
}
