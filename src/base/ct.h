/* Decisions about secrets as masks, all ones or all zeros, in place of branches. */
#ifndef RU_BASE_CT_H
#define RU_BASE_CT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * The constant-time tests run the shipped code under valgrind with its secrets marked undefined.
 * RU_DECLASSIFY marks each place where a value derived from them is meant to become public.
 * Outside valgrind both cost a few instructions that do nothing.
 */
#ifdef RU_HAVE_VALGRIND
#include <valgrind/memcheck.h>
#define RU_CLASSIFY(memory, size) ((void)VALGRIND_MAKE_MEM_UNDEFINED(memory, size))
#define RU_DECLASSIFY(memory, size) ((void)VALGRIND_MAKE_MEM_DEFINED(memory, size))
#else
#define RU_CLASSIFY(memory, size) ((void)(memory), (void)(size))
#define RU_DECLASSIFY(memory, size) ((void)(memory), (void)(size))
#endif

typedef size_t ru_mask;

/* Hides a value from the optimiser, which would otherwise turn masks back into branches. */
static inline size_t ru_ct_opaque(size_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

static inline ru_mask ru_ct_top_bit(size_t value)
{
    return ru_ct_opaque(0 - (value >> (8 * sizeof value - 1)));
}

static inline ru_mask ru_ct_is_zero(size_t value)
{
    return ru_ct_top_bit(~value & (value - 1));
}

static inline ru_mask ru_ct_equal(size_t a, size_t b)
{
    return ru_ct_is_zero(a ^ b);
}

/* The borrow of a - b. */
static inline ru_mask ru_ct_less(size_t a, size_t b)
{
    return ru_ct_top_bit((~a & b) | (~(a ^ b) & (a - b)));
}

static inline size_t ru_ct_select(ru_mask mask, size_t if_set, size_t if_clear)
{
    return (mask & if_set) | (~mask & if_clear);
}

static inline ru_mask ru_ct_bytes_equal(const uint8_t *a, const uint8_t *b, size_t length)
{
    uint8_t difference = 0;
    for (size_t i = 0; i < length; i++) {
        difference |= (uint8_t)(a[i] ^ b[i]);
    }
    return ru_ct_is_zero(difference);
}

/* Ends the secrecy of a verdict, so that it may be branched on. */
static inline bool ru_ct_reveal(ru_mask mask)
{
    RU_DECLASSIFY(&mask, sizeof mask);
    return mask != 0;
}

#endif
