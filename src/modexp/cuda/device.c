#include "modexp/cuda/device.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"

#define DRIVER_NAME "libcuda.so.1"

/* cuda.h turns some of these into the names of their current versions. */
#define EACH_CALL(X)                                                                               \
    X(cuInit)                                                                                      \
    X(cuGetErrorString)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuCtxPushCurrent)                                                                            \
    X(cuCtxPopCurrent)                                                                             \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleGetFunction)                                                                         \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy)                                                                             \
    X(cuEventCreate)                                                                               \
    X(cuEventRecord)                                                                               \
    X(cuEventSynchronize)                                                                          \
    X(cuEventDestroy)                                                                              \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemAllocHost)                                                                              \
    X(cuMemFreeHost)                                                                               \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemcpyDtoHAsync)                                                                           \
    X(cuMemsetD8Async)                                                                             \
    X(cuLaunchKernel)
#define QUOTED(name) #name
#define NAME_OF(macro) QUOTED(macro)
#define AS_MEMBER(name) __typeof__(name) *(name);
#define AS_SYMBOL(name) {NAME_OF(name), &driver.name},

/* The compiled kernel, which the build writes as C. */
extern const unsigned long long ru_cuda_image[];

/* Written once, by `start`, and kept until the process ends. */
static struct {
    EACH_CALL(AS_MEMBER)
    CUcontext context;
    CUfunction kernel;
    rsautl_error failure;
} driver;

struct ru_cuda_queue {
    CUstream stream;
    CUevent done; /* unlike a stream, an event can be waited for asleep */
    CUdeviceptr device;
    void *host; /* page-locked, or the copies could not overlap with anything */
};

static const char use_auto[] = "--backend auto works without a GPU";

static rsautl_status check(CUresult result, const char *action, rsautl_error *err)
{
    const char *reason = NULL;
    if (result == CUDA_SUCCESS) {
        return RSAUTL_OK;
    }
    if (driver.cuGetErrorString(result, &reason) != CUDA_SUCCESS) {
        reason = "unknown error";
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, use_auto, "the cuda back end cannot %s: %s", action,
                        reason);
}

static rsautl_status enter(rsautl_error *err)
{
    return check(driver.cuCtxPushCurrent(driver.context), "reach the device", err);
}

static void leave(void)
{
    CUcontext context = NULL;
    (void)driver.cuCtxPopCurrent(&context);
}

static rsautl_status load_driver(rsautl_error *err)
{
    static const struct {
        const char *name;
        void *member;
    } symbols[] = {EACH_CALL(AS_SYMBOL)};
    void *library = dlopen(DRIVER_NAME, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < RU_COUNT(symbols); i++) {
        void *function = library ? dlsym(library, symbols[i].name) : NULL;
        if (!function) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, use_auto,
                                "the cuda back end needs NVIDIA's driver: %s", dlerror());
        }
        memcpy(symbols[i].member, &function, sizeof function);
    }
    return RSAUTL_OK;
}

static rsautl_status load_kernel(rsautl_error *err)
{
    CUdevice device = 0;
    CUmodule module = NULL;
    RU_TRY(load_driver(err));
    RU_TRY(check(driver.cuInit(0), "start", err));
    RU_TRY(check(driver.cuDeviceGet(&device, 0), "find a device", err));
    RU_TRY(check(driver.cuDevicePrimaryCtxRetain(&driver.context, device), "open the device", err));
    RU_TRY(enter(err));
    CUresult result = driver.cuModuleLoadData(&module, ru_cuda_image);
    if (result == CUDA_SUCCESS) {
        result = driver.cuModuleGetFunction(&driver.kernel, module, NAME_OF(RU_CUDA_KERNEL));
    }
    leave();
    return check(result, "load its kernel", err);
}

/* The driver starts threads, which must no more take the program's signals than the pool's do. */
static void start(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    driver.failure.status = load_kernel(&driver.failure);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

rsautl_status ru_cuda_start(rsautl_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (driver.failure.status != RSAUTL_OK) {
        *err = driver.failure;
    }
    return driver.failure.status;
}

static rsautl_status acquire(ru_cuda_queue *queue, const ru_cuda_job *largest, rsautl_error *err)
{
    const unsigned event_flags = CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING;
    RU_TRY(
        check(driver.cuStreamCreate(&queue->stream, CU_STREAM_NON_BLOCKING), "make a stream", err));
    RU_TRY(check(driver.cuEventCreate(&queue->done, event_flags), "make an event", err));
    RU_TRY(check(driver.cuMemAlloc(&queue->device, largest->size), "get device memory", err));
    return check(driver.cuMemAllocHost(&queue->host, largest->tables), "get locked memory", err);
}

rsautl_status ru_cuda_queue_new(const ru_cuda_job *largest, ru_cuda_queue **queue,
                                rsautl_error *err)
{
    RU_TRY(enter(err));
    ru_cuda_queue *made = calloc(1, sizeof *made);
    const rsautl_status status = made ? acquire(made, largest, err) : RU_FAIL_MEMORY(err);
    leave();
    if (status != RSAUTL_OK) {
        ru_cuda_queue_free(made);
        return status;
    }
    *queue = made;
    return RSAUTL_OK;
}

void ru_cuda_queue_free(ru_cuda_queue *queue)
{
    if (queue && driver.cuCtxPushCurrent(driver.context) == CUDA_SUCCESS) {
        if (queue->host) {
            (void)driver.cuMemFreeHost(queue->host);
        }
        if (queue->device) {
            (void)driver.cuMemFree(queue->device);
        }
        if (queue->done) {
            (void)driver.cuEventDestroy(queue->done);
        }
        if (queue->stream) {
            (void)driver.cuStreamDestroy(queue->stream);
        }
        leave();
    }
    free(queue);
}

uint8_t *ru_cuda_queue_memory(const ru_cuda_queue *queue)
{
    return queue->host;
}

static CUresult wait_for(const ru_cuda_queue *queue)
{
    const CUresult recorded = driver.cuEventRecord(queue->done, queue->stream);
    return recorded == CUDA_SUCCESS ? driver.cuEventSynchronize(queue->done) : recorded;
}

static rsautl_status submit(const ru_cuda_queue *queue, ru_cuda_job job, const ru_mod *mod,
                            rsautl_error *err)
{
    CUdeviceptr memory = queue->device;
    void *arguments[] = {&memory, &job};
    RU_TRY(check(driver.cuMemcpyHtoDAsync(memory, queue->host, job.results, queue->stream),
                 "copy to the device", err));
    for (;; job.high = job.low) {
        ru_cuda_job_bound(&job);
        RU_TRY(check(driver.cuLaunchKernel(driver.kernel, job.threads / RU_CUDA_BLOCK, 1, 1,
                                           RU_CUDA_BLOCK, 1, 1, 0, queue->stream, arguments, NULL),
                     "start its kernel", err));
        if (job.low == 0) {
            break;
        }
        RU_TRY(check(wait_for(queue), "finish its work", err));
        RU_TRY(ru_mod_poll(mod, err));
    }
    return check(driver.cuMemcpyDtoHAsync(ru_cuda_queue_memory(queue) + job.results,
                                          memory + job.results, job.count * job.length,
                                          queue->stream),
                 "copy from the device", err);
}

static CUresult wipe_and_wait(const ru_cuda_queue *queue, size_t size)
{
    const CUresult wiped = driver.cuMemsetD8Async(queue->device, 0, size, queue->stream);
    const CUresult waited = wait_for(queue);
    return waited == CUDA_SUCCESS ? wiped : waited;
}

rsautl_status ru_cuda_queue_run(ru_cuda_queue *queue, const ru_cuda_job *job, const ru_mod *mod,
                                rsautl_error *err)
{
    RU_TRY(enter(err));
    const rsautl_status status = submit(queue, *job, mod, err);
    const CUresult finished = wipe_and_wait(queue, job->size);
    leave();
    RU_TRY(status);
    return check(finished, "finish its work", err);
}
