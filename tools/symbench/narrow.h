/* The options that narrow a suite. Each takes a list with commas and may be repeated. */
#ifndef SYMBENCH_NARROW_H
#define SYMBENCH_NARROW_H

#include "symbench/bench.h"

typedef struct bench_choice {
    const char *const *names; /* at most 64, then NULL */
    uint64_t chosen;          /* a bit for each name; 0 stands for all */
} bench_choice;

rsautl_status bench_set_choice(void *field, const char *text, rsautl_error *err);

/* Also takes the other spellings that rsaencmt does, such as AES-256. */
rsautl_status bench_set_cipher(void *field, const char *text, rsautl_error *err);

static inline bool bench_chosen(const bench_choice *choice, size_t index)
{
    return choice->chosen == 0 || (choice->chosen >> index & 1) != 0;
}

/* OpenPGP's ciphers in the order of ru_cipher_at, as names for a choice. */
const char *const *bench_pgp_cipher_names(void);

/* The names of the back ends for a choice, each at the index of its rsautl_backend. */
const char *const *bench_backend_names(void);

typedef struct bench_numbers {
    uint64_t min;
    uint64_t max;
    size_t values[20]; /* the defaults, until the option is given; no two are equal */
    size_t count;
    bool given;
} bench_numbers;

/* Where the maximum is 1 MiB or more they are sizes, such as 64K. */
rsautl_status bench_set_numbers(void *field, const char *text, rsautl_error *err);

bool bench_numbers_has(const bench_numbers *numbers, uint64_t value);

#define BENCH_THREADS_INIT                                                                         \
    {                                                                                              \
        .min = 1, .max = RSAUTL_THREADS_MAX                                                        \
    }

/* The thread counts that were given, or else `fewest` and those of -j. */
bench_numbers bench_thread_counts(const bench *b, const bench_numbers *given, size_t fewest);

#endif
