/*
 * A libcuda.so.1 that runs the simulated kernel. It is as unforgiving as a driver may be: a
 * stream's work waits until it is waited for, and device addresses mean nothing on the host. It
 * aborts at any misuse, at memory that is freed unwiped, and at whatever is still held when the
 * program ends.
 *
 *     CUDA_MOCK_FAIL=N     the Nth call that can fail does
 *     CUDA_MOCK_CORRUPT=N  the Nth kernel gets one bit wrong
 *     CUDA_MOCK_BAD_SIZE=N every kernel on numbers of N bytes gets one bit wrong
 *     CUDA_MOCK_REPORT=F   at the end, the numbers of kernels and of streams go to file F
 */
#include <cuda.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/cuda_simulation.h"

#define EXPECT(condition) ((condition) ? (void)0 : misused(__func__, #condition))
/* For each call that needs a context and can fail. */
#define BEGIN()                                                                                    \
    do {                                                                                           \
        EXPECT(depth > 0);                                                                         \
        if (fails()) {                                                                             \
            return CUDA_ERROR_UNKNOWN;                                                             \
        }                                                                                          \
    } while (0)

#define FRESH 0xa5
#define DEVICE_BIT (1ULL << 62)
#define QUEUE_LENGTH 8

/* Comes before each allocation. */
typedef struct header {
    _Alignas(256) size_t size;
} header;

typedef struct work {
    enum {
        COPY,
        SET,
        LAUNCH
    } kind;
    uint8_t *to;
    const void *from;
    size_t size;
    uint8_t value;
    ru_cuda_job job;
} work;

struct CUstream_st {
    work queue[QUEUE_LENGTH];
    size_t length;
};

struct CUevent_st {
    CUstream stream;
    size_t length; /* of the queue when it was recorded */
};

static struct CUctx_st {
    char unused;
} the_context;

static struct CUfunc_st {
    char unused;
} the_kernel;

static _Thread_local unsigned depth; /* of the context stack */
static atomic_ulong calls, kernels, streams, held;
static atomic_bool cannot_wipe;

_Noreturn static void misused(const char *function, const char *condition)
{
    fprintf(stderr, "mock driver: %s: not true: %s\n", function, condition);
    abort();
}

static bool is_nth(atomic_ulong *counter, const char *variable)
{
    const char *nth = getenv(variable);
    const unsigned long count = ++*counter;
    return nth && count == strtoul(nth, NULL, 10);
}

static bool fails(void)
{
    return is_nth(&calls, "CUDA_MOCK_FAIL");
}

__attribute__((destructor)) static void report(void)
{
    const char *path = getenv("CUDA_MOCK_REPORT");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%lu %lu\n", kernels, streams);
        fclose(file);
    }
    EXPECT(held == 0 && depth == 0);
}

static void *allocate(size_t size)
{
    header *block = aligned_alloc(sizeof(header), (size / sizeof(header) + 2) * sizeof(header));
    EXPECT(block && size > 0);
    block->size = size;
    held++;
    return memset(block + 1, FRESH, size);
}

static CUresult release(void *memory, bool must_be_wiped)
{
    header *block = (header *)memory - 1;
    const uint8_t *bytes = memory;
    size_t wiped = 0;
    EXPECT(depth > 0);
    while (must_be_wiped && wiped < block->size && bytes[wiped] == 0) {
        wiped++;
    }
    for (size_t i = wiped; must_be_wiped && i < block->size; i++) {
        EXPECT(bytes[i] == FRESH);
    }
    held--;
    free(block);
    return CUDA_SUCCESS;
}

static uint8_t *on_host(CUdeviceptr address)
{
    uint8_t *pointer = NULL;
    EXPECT(address & DEVICE_BIT);
    address ^= DEVICE_BIT;
    memcpy(&pointer, &address, sizeof pointer);
    return pointer;
}

static CUresult enqueue(CUstream stream, work item)
{
    EXPECT(stream && stream->length < QUEUE_LENGTH);
    stream->queue[stream->length++] = item;
    return CUDA_SUCCESS;
}

static void perform(const work *item)
{
    if (item->kind == COPY) {
        memcpy(item->to, item->from, item->size);
    } else if (item->kind == SET) {
        memset(item->to, item->value, item->size);
    } else {
        EXPECT(item->job.size <= ((header *)(void *)item->to - 1)->size);
        test_cuda_simulate(item->to, &item->job, (uint32_t)item->size);
        const char *bad_size = getenv("CUDA_MOCK_BAD_SIZE");
        item->to[item->job.results + item->job.length - 1] ^=
            is_nth(&kernels, "CUDA_MOCK_CORRUPT") ||
            (bad_size && strtoul(bad_size, NULL, 10) == item->job.length);
    }
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    *pStr = error == CUDA_ERROR_NO_DEVICE ? "no device" : "the mock failed";
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned Flags)
{
    EXPECT(Flags == 0);
    return fails() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return fails() ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    EXPECT(dev == 0);
    *pctx = &the_context;
    return fails() ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    EXPECT(ctx == &the_context);
    depth++;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    EXPECT(depth > 0);
    depth--;
    *pctx = &the_context;
    return CUDA_SUCCESS;
}

/* The module is the image itself, which starts with a magic number. */
CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    BEGIN();
    EXPECT(*(const uint32_t *)image == 0xba55ed50);
    memcpy(module, &image, sizeof image);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    BEGIN();
    EXPECT(hmod != NULL && strcmp(name, "ru_cuda_kernel") == 0);
    *hfunc = &the_kernel;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    BEGIN();
    EXPECT(Flags == CU_STREAM_NON_BLOCKING);
    streams++;
    *phStream = allocate(sizeof **phStream);
    (*phStream)->length = 0;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    EXPECT(hStream->length == 0 || atomic_load(&cannot_wipe));
    return release(hStream, false);
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    BEGIN();
    EXPECT(Flags & CU_EVENT_BLOCKING_SYNC);
    *phEvent = allocate(sizeof **phEvent);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent)
{
    return release(hEvent, false);
}

/* A failure of the calls that wipe the device excuses what is left on it. */
static bool wiping_fails(void)
{
    EXPECT(depth > 0);
    const bool failed = fails();
    if (failed) {
        cannot_wipe = true;
    }
    return failed;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    *hEvent = (struct CUevent_st){hStream, hStream->length};
    return wiping_fails() ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    EXPECT(hEvent->length == hEvent->stream->length);
    if (wiping_fails()) {
        return CUDA_ERROR_UNKNOWN;
    }
    for (size_t i = 0; i < hEvent->length; i++) {
        perform(&hEvent->stream->queue[i]);
    }
    hEvent->stream->length = 0;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    BEGIN();
    *dptr = (uintptr_t)allocate(bytesize) | DEVICE_BIT;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    return release(on_host(dptr), !atomic_load(&cannot_wipe));
}

CUresult cuMemAllocHost(void **pp, size_t bytesize)
{
    BEGIN();
    *pp = allocate(bytesize);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p)
{
    return release(p, true);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    BEGIN();
    return enqueue(hStream, (work){COPY, on_host(dstDevice), .from = srcHost, .size = ByteCount});
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    BEGIN();
    return enqueue(hStream, (work){COPY, dstHost, .from = on_host(srcDevice), .size = ByteCount});
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    return wiping_fails()
               ? CUDA_ERROR_UNKNOWN
               : enqueue(hStream, (work){SET, on_host(dstDevice), .size = N, .value = uc});
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    BEGIN();
    EXPECT(f == &the_kernel && blockDimX == RU_CUDA_BLOCK && sharedMemBytes == 0 && !extra);
    EXPECT(gridDimY * gridDimZ * blockDimY * blockDimZ == 1);
    /* This stands for a display's watchdog. */
    const ru_cuda_job *job = kernelParams[1];
    const size_t products =
        (job->high - job->low) / RU_CUDA_WINDOW_BITS * (RU_CUDA_WINDOW_BITS + 1);
    const size_t warps = (size_t)gridDimX * blockDimX / RU_CUDA_WARP;
    EXPECT(products * job->team_size * (warps > RU_CUDA_WARPS_MIN ? warps : RU_CUDA_WARPS_MIN) <=
           RU_CUDA_LAUNCH_STEPS);
    return enqueue(hStream, (work){LAUNCH, on_host(*(CUdeviceptr *)kernelParams[0]),
                                   .size = (size_t)gridDimX * blockDimX,
                                   .job = *(ru_cuda_job *)kernelParams[1]});
}
