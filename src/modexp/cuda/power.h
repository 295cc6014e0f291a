/*
 * The kernel: each team raises one number to a power, by fixed windows. Every branch and address
 * depends on the job and a thread's place alone. Threads that have no number repeat the last one
 * and store nothing, since a shuffle needs the whole warp.
 */
#ifndef RU_MODEXP_CUDA_POWER_H
#define RU_MODEXP_CUDA_POWER_H

#include <stdbool.h>

#include "modexp/cuda/montgomery.h"

typedef struct task {
    uint8_t *memory;
    const ru_cuda_job *job;
    uint32_t thread; /* of slot 0, in the launch */
    word index;      /* of the team's number */
    word stores;
    team us;
} task;

/* Byte `place`, counting from the least significant, of a thread's number in an array. */
DEVICE uint8_t *byte_at(const task *self, uint32_t t, size_t array, size_t length, size_t place)
{
    return self->memory + array + (self->index.of[t] + 1) * length - 1 - place;
}

DEVICE number load(const task *self, size_t array)
{
    const size_t length = self->job->length;
    number x = {{{0}}};
    for (uint32_t t = 0; t < SLOTS; t++) {
        size_t place = (size_t)self->us.rank.of[t] * RU_CUDA_THREAD_BYTES;
        UNROLL(1)
        for (uint32_t i = 0; i < RU_CUDA_LIMBS; i++) {
            uint32_t limb = 0;
            for (uint32_t shift = 0; shift < 32 && place < length; shift += 8) {
                limb |= (uint32_t)*byte_at(self, t, array, length, place++) << shift;
            }
            shift_down(x.of[t], limb);
        }
    }
    return x;
}

DEVICE void store(const task *self, number x)
{
    const size_t length = self->job->length;
    for (uint32_t t = 0; t < SLOTS; t++) {
        size_t place = (size_t)self->us.rank.of[t] * RU_CUDA_THREAD_BYTES;
        UNROLL(1)
        for (uint32_t i = 0; i < RU_CUDA_LIMBS && self->stores.of[t]; i++) {
            const uint32_t limb = shift_down(x.of[t], 0);
            for (uint32_t shift = 0; shift < 32 && place < length; shift += 8) {
                *byte_at(self, t, self->job->results, length, place++) = (uint8_t)(limb >> shift);
            }
        }
    }
}

DEVICE void form_teams(task *self)
{
    team *us = &self->us;
    us->size = self->job->team_size;
    const uint32_t teams = RU_CUDA_WARP / us->size;
    for (uint32_t t = 0; t < SLOTS; t++) {
        const uint32_t place = (self->thread + t) % RU_CUDA_WARP;
        const uint32_t index = (self->thread + t) / RU_CUDA_WARP * teams + place / us->size;
        us->rank.of[t] = place % us->size;
        us->first.of[t] = place - us->rank.of[t];
        self->stores.of[t] = place / us->size < teams && index < self->job->count;
        self->index.of[t] = self->stores.of[t] ? index : self->job->count - 1;
    }
    us->n = load(self, self->job->moduli);
    for (uint32_t t = 0; t < SLOTS; t++) {
        uint32_t inverse = us->n.of[t][0];
        for (uint32_t right = 3; right < 32; right *= 2) {
            inverse *= 2 - us->n.of[t][0] * inverse;
        }
        us->inverse.of[t] = 0 - inverse;
    }
}

/* An entry's limbs lie a warp apart, so that the warp's accesses coalesce. */
DEVICE uint32_t *table_entry(const task *self, uint32_t t, uint32_t entry)
{
    const size_t warp = self->thread / RU_CUDA_WARP;
    return (uint32_t *)(void *)(self->memory + self->job->tables) +
           (warp * RU_CUDA_ENTRIES + entry) * RU_CUDA_LIMBS * RU_CUDA_WARP +
           (self->thread + t) % RU_CUDA_WARP;
}

DEVICE void put_entry(const task *self, uint32_t entry, const number *x)
{
    for (uint32_t t = 0; t < SLOTS; t++) {
        for (uint32_t i = 0; i < RU_CUDA_LIMBS; i++) {
            table_entry(self, t, entry)[i * RU_CUDA_WARP] = x->of[t][i];
        }
    }
}

DEVICE number get_entry(const task *self, uint32_t entry)
{
    number x;
    for (uint32_t t = 0; t < SLOTS; t++) {
        for (uint32_t i = 0; i < RU_CUDA_LIMBS; i++) {
            x.of[t][i] = table_entry(self, t, entry)[i * RU_CUDA_WARP];
        }
    }
    return x;
}

DEVICE void fill_table(const task *self)
{
    const number base = load(self, self->job->bases);
    number x = load(self, self->job->ones);
    UNROLL(1)
    for (uint32_t entry = 0; entry < RU_CUDA_TABLE_ENTRIES; entry++) {
        put_entry(self, entry, &x);
        multiply(&self->us, &x, &base);
    }
}

/* Reads every entry, and keeps the one for the exponent's bits from `position` up. */
DEVICE void look_up(const task *self, number *x, size_t position)
{
    const ru_cuda_job *job = self->job;
    for (uint32_t t = 0; t < SLOTS; t++) {
        const uint32_t byte = *byte_at(self, t, job->exponents, job->exponent_length, position / 8);
        const uint32_t wanted = (byte >> position % 8) % RU_CUDA_TABLE_ENTRIES;
        UNROLL(1)
        for (uint32_t entry = 0; entry < RU_CUDA_TABLE_ENTRIES; entry++) {
            const uint32_t mask = mask_of(is_zero(entry ^ wanted));
            const uint32_t *limbs = table_entry(self, t, entry);
            for (uint32_t i = 0; i < RU_CUDA_LIMBS; i++) {
                x->of[t][i] = (limbs[i * RU_CUDA_WARP] & mask) | (x->of[t][i] & ~mask);
            }
        }
    }
}

/* The work of thread number `thread`; in the simulation, of the warp that starts with it. */
DEVICE void run_thread(uint8_t *memory, const ru_cuda_job *job, uint32_t thread)
{
    task self;
    self.memory = memory;
    self.job = job;
    self.thread = thread;
    form_teams(&self);
    const bool is_first = job->high == 8 * job->exponent_length;
    if (is_first) {
        fill_table(&self);
    }

    number x = get_entry(&self, is_first ? 0 : (uint32_t)RU_CUDA_SAVED_ENTRY);
    UNROLL(1)
    for (size_t position = job->high; position > job->low;) {
        position -= RU_CUDA_WINDOW_BITS;
        /* The squarings and the multiplication share their code, for the instruction cache. */
        UNROLL(1)
        for (uint32_t step = 0; step <= RU_CUDA_WINDOW_BITS; step++) {
            number factor = x;
            if (step == RU_CUDA_WINDOW_BITS) {
                look_up(&self, &factor, position);
            }
            multiply(&self.us, &x, &factor);
        }
    }

    if (job->low > 0) {
        put_entry(&self, RU_CUDA_SAVED_ENTRY, &x);
        return;
    }
    number unit = {{{0}}};
    for (uint32_t t = 0; t < SLOTS; t++) {
        unit.of[t][0] = self.us.rank.of[t] == 0;
    }
    multiply(&self.us, &x, &unit);
    store(&self, x);
}

#endif
