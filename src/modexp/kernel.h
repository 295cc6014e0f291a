/*
 * The inner loops of a vector back end.
 *
 * A number is an array of vectors, least significant first: limb i of lane j is word
 * i * lanes + j, and is below 2^limb_bits. R is 2^(limb_bits * limbs). No function branches on a
 * number or takes an address from one, and any result may replace an operand.
 */
#ifndef RU_MODEXP_KERNEL_H
#define RU_MODEXP_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#define RU_FOLD_VECTORS(limbs) (3 * (limbs))
#define RU_SCRATCH_VECTORS(limbs) (5 * (limbs))

typedef struct ru_montgomery {
    size_t limbs;      /* from `limbs_for` */
    uint64_t *n;       /* the moduli */
    uint64_t *inverse; /* one vector: -1/n modulo 2^limb_bits */
    uint64_t *folds;   /* RU_FOLD_VECTORS, filled by `prepare` */
    uint64_t *scratch; /* RU_SCRATCH_VECTORS */
} ru_montgomery;

typedef struct ru_kernel {
    unsigned limb_bits;
    size_t entries_per_slot; /* how many entries of a table share the room of one number */

    /* The fewest limbs that hold so many bits and that the kernel can work with. */
    size_t (*limbs_for)(size_t bits);

    /* To be called when `n` and `inverse` have changed. */
    void (*prepare)(const ru_montgomery *m);

    /*
     * Montgomery's product: out = (a * b + c) / R modulo n, where c may be NULL. The result is
     * below (a * b + c) / R + 3n, which must not pass R.
     */
    void (*multiply)(const ru_montgomery *m, void *out, const void *a, const void *b,
                     const void *c);
    /* The same for a * a, without c. */
    void (*square)(const ru_montgomery *m, void *out, const void *a);

    /* Subtracts n in the lanes where x is not below it. */
    void (*subtract_n)(const ru_montgomery *m, void *x);
    /* Shifts each lane left by its own count, at most limb_bits. The result must be below R. */
    void (*shift)(const ru_montgomery *m, void *x, const void *counts);

    /* Entries must be put in order, from 0. */
    void (*table_put)(const ru_montgomery *m, void *table, size_t index, const void *x);
    /* Gives each lane the entry of its own index, reading all `entries`: a power of two from 2, at
     * most RU_SCRATCH_VECTORS. */
    void (*table_get)(const ru_montgomery *m, void *out, const void *table, size_t entries,
                      const void *indices);
} ru_kernel;

#endif
