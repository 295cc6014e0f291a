/* The CUDA kernel, compiled for the host. */
#ifndef TEST_SUPPORT_CUDA_SIMULATION_H
#define TEST_SUPPORT_CUDA_SIMULATION_H

#include "modexp/cuda/job.h"

/* Runs `threads` threads, a warp at a time. */
void test_cuda_simulate(uint8_t *memory, const ru_cuda_job *job, uint32_t threads);

#endif
