/*
 * The back end for a GPU. The device does the long exponentiations, those of ru_mod_pow and
 * ru_mod_fermat2. All else is a few multiplications, or is asked of too few numbers to fill a
 * device, and goes to the best back end of the processor, a slice of the lanes at a time.
 */
#include <stdlib.h>

#include "base/ct.h"
#include "base/memory.h"
#include "modexp/backend.h"
#include "modexp/cuda/device.h"

/* For each thread of the pool. It takes several threads to fill a large device. */
#define LANES 2048

_Static_assert(RU_MAX_MODULUS_BYTES <= RU_CUDA_WARP * RU_CUDA_THREAD_BYTES, "a team is one warp");

typedef struct cuda_mod {
    ru_mod base;
    ru_mod *slice;      /* on the processor */
    size_t slice_first; /* the lane whose modulus it has first, or SIZE_MAX */
    size_t modulus_count;
    ru_cuda_queue *queue; /* made by the first job */
    ru_cuda_job largest;  /* that it has room for */
    bool checked;         /* the processor has confirmed a job of the device */
    uint8_t *results;     /* a later slice may yet read what an earlier one would overwrite */
    uint8_t moduli[];
} cuda_mod;

static size_t mod_size(size_t length)
{
    return sizeof(cuda_mod) + 2 * LANES * length;
}

static ru_mod *create(const ru_backend *backend, size_t length)
{
    (void)backend;
    const ru_backend *processor = NULL;
    rsautl_error err;
    cuda_mod *self = calloc(1, mod_size(length));
    if (!self || ru_backend_get(RSAUTL_BACKEND_AUTO, &processor, &err) != RSAUTL_OK ||
        ru_mod_new(processor, length, &self->slice, &err) != RSAUTL_OK) {
        free(self);
        return NULL;
    }
    self->results = self->moduli + LANES * length;
    return &self->base;
}

static void destroy(ru_mod *mod)
{
    cuda_mod *self = (cuda_mod *)mod;
    ru_mod_free(self->slice);
    ru_cuda_queue_free(self->queue);
    ru_free_wiped(self, mod_size(mod->length));
}

static ru_numbers from_lane(ru_numbers numbers, size_t lane)
{
    if (numbers.length > 0) {
        numbers.data += lane * numbers.stride;
    }
    return numbers;
}

/* Lays `count` numbers end to end. Lanes past `given` get the last one. */
static void spread(uint8_t *out, size_t count, ru_numbers numbers, size_t given)
{
    for (size_t lane = 0; lane < count && numbers.length > 0; lane++) {
        memcpy(out + lane * numbers.length, from_lane(numbers, ru_min(lane, given - 1)).data,
               numbers.length);
    }
}

static rsautl_status set(ru_mod *mod, size_t count, ru_numbers moduli, rsautl_error *err)
{
    cuda_mod *self = (cuda_mod *)mod;
    (void)err;
    self->modulus_count = moduli.stride == 0 ? 1 : count;
    self->slice_first = SIZE_MAX;
    spread(self->moduli, self->modulus_count, moduli, count);
    return RSAUTL_OK;
}

/* Gives the processor the moduli from `lane` on, and sets *used to how many of `count` that is. */
static rsautl_status take_slice(cuda_mod *self, size_t lane, size_t count, size_t *used,
                                rsautl_error *err)
{
    const size_t lanes = self->slice->backend->lanes;
    const size_t first = ru_min(lane, self->modulus_count - 1);
    *used = ru_min(lanes, count - lane);
    ru_mod_watch(self->slice, self->base.cancel);
    if (first != self->slice_first) {
        self->slice_first = SIZE_MAX;
        RU_TRY(ru_mod_set(self->slice, ru_min(lanes, self->modulus_count - first),
                          from_lane(ru_each(self->moduli, self->base.length), first), err));
        self->slice_first = first;
    }
    return RSAUTL_OK;
}

static rsautl_status product(ru_mod *mod, size_t count, uint8_t *out, ru_product what,
                             rsautl_error *err)
{
    cuda_mod *self = (cuda_mod *)mod;
    for (size_t lane = 0, used = 0; lane < count; lane += used) {
        const ru_product part = {what.form, from_lane(what.a, lane), from_lane(what.b, lane),
                                 from_lane(what.c, lane)};
        RU_TRY(take_slice(self, lane, count, &used, err));
        RU_TRY(self->slice->backend->methods->product(
            self->slice, used, self->results + lane * mod->length, part, err));
    }
    memcpy(out, self->results, count * mod->length);
    return RSAUTL_OK;
}

static rsautl_status pow_public(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                                uint64_t exponent, rsautl_error *err)
{
    cuda_mod *self = (cuda_mod *)mod;
    for (size_t lane = 0, used = 0; lane < count; lane += used) {
        RU_TRY(take_slice(self, lane, count, &used, err));
        RU_TRY(ru_mod_pow_public(self->slice, used, self->results + lane * mod->length,
                                 from_lane(base, lane), exponent, err));
    }
    memcpy(out, self->results, count * mod->length);
    return RSAUTL_OK;
}

static rsautl_status miller_rabin(ru_mod *mod, size_t count, ru_numbers base, bool *passed,
                                  rsautl_error *err)
{
    cuda_mod *self = (cuda_mod *)mod;
    for (size_t lane = 0, used = 0; lane < count; lane += used) {
        RU_TRY(take_slice(self, lane, count, &used, err));
        RU_TRY(ru_mod_miller_rabin(self->slice, used, from_lane(base, lane), passed + lane, err));
    }
    return RSAUTL_OK;
}

/* A few numbers, such as those of a self-test, do not get the memory of a full batch. */
static rsautl_status make_room(cuda_mod *self, size_t count, size_t exponent_length,
                               rsautl_error *err)
{
    if (self->queue && count <= self->largest.count &&
        exponent_length <= self->largest.exponent_length) {
        return RSAUTL_OK;
    }
    self->largest = ru_cuda_job_for(count <= RU_MAX_LANES ? RU_MAX_LANES : LANES, self->base.length,
                                    exponent_length);
    ru_cuda_queue_free(self->queue);
    self->queue = NULL;
    return ru_cuda_queue_new(&self->largest, &self->queue, err);
}

/* Adds the moduli, and the Montgomery forms of 1 and of the base, to a job that has exponents. */
static rsautl_status complete_job(cuda_mod *self, const ru_cuda_job *job, ru_numbers base,
                                  rsautl_error *err)
{
    const uint8_t r_bytes[RU_MAX_MODULUS_BYTES + 1] = {1};
    const ru_numbers r = ru_shared(r_bytes, (size_t)job->team_size * RU_CUDA_THREAD_BYTES + 1);
    uint8_t *memory = ru_cuda_queue_memory(self->queue);
    const ru_numbers ones = ru_each(memory + job->ones, job->length);
    const size_t distinct = ru_min(self->modulus_count, job->count);
    spread(memory + job->moduli, job->count, ru_each(self->moduli, job->length), distinct);
    for (size_t lane = 0, used = 0; lane < job->count; lane += used) {
        const size_t at = lane * job->length;
        RU_TRY(take_slice(self, lane, job->count, &used, err));
        if (lane < distinct) {
            RU_TRY(ru_mod_pow_public(self->slice, used, memory + job->ones + at, r, 1, err));
        } else {
            spread(memory + job->ones + at, used, from_lane(ones, distinct - 1), 1);
        }
        RU_TRY(ru_mod_mul(self->slice, used, memory + job->bases + at, from_lane(base, lane),
                          from_lane(ones, lane), err));
    }
    return RSAUTL_OK;
}

/*
 * A wrong result would only make a prime pass for composite, which nothing else would notice. So
 * the processor repeats a sample of the lanes, from all parts of the job.
 */
static rsautl_status check_job(cuda_mod *self, const ru_cuda_job *job, ru_numbers base,
                               rsautl_error *err)
{
    uint8_t *memory = ru_cuda_queue_memory(self->queue);
    uint8_t *expected = memory + job->ones; /* which the job no longer needs */
    const size_t length = job->length;
    const size_t count = ru_min(self->slice->backend->lanes, job->count);
    const size_t gap = job->count / ru_max(count, 1);
    const ru_numbers moduli = {memory + job->moduli, length, gap * length};
    const ru_numbers exponents = {memory + job->exponents, job->exponent_length,
                                  gap * job->exponent_length};
    base.stride *= gap;
    self->slice_first = SIZE_MAX;
    RU_TRY(ru_mod_set(self->slice, count, moduli, err));
    RU_TRY(ru_mod_pow(self->slice, count, expected, base, exponents, err));
    for (size_t i = 0; i < count; i++) {
        const uint8_t *result = memory + job->results + i * gap * length;
        if (!ru_ct_reveal(ru_ct_bytes_equal(result, expected + i * length, length))) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, "--backend auto works without a GPU",
                                "the cuda back end failed its self-test: it miscalculates with "
                                "numbers of %zu bits",
                                8 * length);
        }
    }
    return RSAUTL_OK;
}

static rsautl_status power(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                           ru_numbers exponent, rsautl_error *err)
{
    cuda_mod *self = (cuda_mod *)mod;
    RU_TRY(make_room(self, count, exponent.length, err));
    const ru_cuda_job job = ru_cuda_job_for(count, mod->length, exponent.length);
    uint8_t *memory = ru_cuda_queue_memory(self->queue);
    spread(memory + job.exponents, count, exponent, count);
    rsautl_status status = complete_job(self, &job, base, err);
    if (status == RSAUTL_OK) {
        status = ru_cuda_queue_run(self->queue, &job, mod, err);
    }
    if (status == RSAUTL_OK && !self->checked) {
        status = check_job(self, &job, base, err);
        self->checked = status == RSAUTL_OK;
    }
    if (status == RSAUTL_OK) {
        memcpy(out, memory + job.results, count * mod->length);
    }
    ru_wipe(memory, job.tables);
    return status;
}

static rsautl_status fermat2(ru_mod *mod, size_t count, bool *passed, rsautl_error *err)
{
    static const uint8_t two = 2;
    const cuda_mod *self = (cuda_mod *)mod;
    const size_t length = mod->length;
    uint8_t *numbers = self->results;
    spread(numbers, count, ru_each(self->moduli, length), self->modulus_count);
    for (size_t lane = 0; lane < count; lane++) {
        numbers[(lane + 1) * length - 1] &= 0xfe;
    }
    RU_TRY(power(mod, count, numbers, ru_shared(&two, 1), ru_each(numbers, length), err));
    uint8_t one[RU_MAX_MODULUS_BYTES] = {0};
    one[length - 1] = 1;
    for (size_t lane = 0; lane < count; lane++) {
        passed[lane] = ru_ct_reveal(ru_ct_bytes_equal(numbers + lane * length, one, length));
    }
    return RSAUTL_OK;
}

static const ru_mod_methods methods = {
    .create = create,
    .destroy = destroy,
    .set = set,
    .product = product,
    .pow = power,
    .pow_public = pow_public,
    .fermat2 = fermat2,
    .miller_rabin = miller_rabin,
};

extern const ru_backend ru_backend_cuda;

/* Starts the device, and has it raise a few numbers of each usual size, which check_job confirms.
 */
static rsautl_status start(rsautl_error *err)
{
    enum {
        COUNT = 2,
        EXPONENT_LENGTH = 1
    };
    static const size_t sizes[] = {1024, 1536, 2048, 3072, 4096, 8192, 16384};
    uint8_t bytes[COUNT * RU_MAX_MODULUS_BYTES + 1];
    uint8_t results[COUNT * RU_MAX_MODULUS_BYTES];
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof bytes; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = (uint8_t)(state >> 24 | (i % 2 == 1 ? 1 : 0x80));
    }
    rsautl_status status = ru_cuda_start(err);
    for (size_t i = 0; status == RSAUTL_OK && i < RU_COUNT(sizes); i++) {
        const size_t length = sizes[i] / 8;
        ru_mod *mod = NULL;
        RU_TRY(ru_mod_new(&ru_backend_cuda, length, &mod, err));
        status = ru_mod_set(mod, COUNT, ru_each(bytes, length), err);
        if (status == RSAUTL_OK) {
            status = ru_mod_pow(mod, COUNT, results, ru_each(bytes + 1, length),
                                ru_each(bytes, EXPONENT_LENGTH), err);
        }
        ru_mod_free(mod);
    }
    return status;
}

/* The speed-up is a guess. */
const ru_backend ru_backend_cuda = {.id = RSAUTL_BACKEND_CUDA,
                                    .lanes = LANES,
                                    .speedup = 32,
                                    .methods = &methods,
                                    .is_device = true,
                                    .start = start};
