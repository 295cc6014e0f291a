/* The first CUDA device, through a driver that is loaded only when it is asked for. */
#ifndef RU_MODEXP_CUDA_DEVICE_H
#define RU_MODEXP_CUDA_DEVICE_H

#include "modexp/backend.h"
#include "modexp/cuda/job.h"

/* Loads the driver and the kernel, once for the process, or says why it cannot. */
RSAUTL_MUST_CHECK rsautl_status ru_cuda_start(rsautl_error *err);

/* A stream with its memory, for one thread. One stream's copies overlap with another's kernel. */
typedef struct ru_cuda_queue ru_cuda_queue;

/* For jobs no larger than `largest`, after ru_cuda_start has succeeded. */
RSAUTL_MUST_CHECK rsautl_status ru_cuda_queue_new(const ru_cuda_job *largest, ru_cuda_queue **queue,
                                                  rsautl_error *err);
void ru_cuda_queue_free(ru_cuda_queue *queue);

/* The host's copy of a job's memory, up to its tables. The caller wipes what a job left there. */
uint8_t *ru_cuda_queue_memory(const ru_cuda_queue *queue);

/*
 * Copies the operands in, launches the kernel as often as the job needs, copies the results out and
 * wipes the device. Between two launches it gives up if `mod` has been cancelled.
 */
RSAUTL_MUST_CHECK rsautl_status ru_cuda_queue_run(ru_cuda_queue *queue, const ru_cuda_job *job,
                                                  const ru_mod *mod, rsautl_error *err);

#endif
