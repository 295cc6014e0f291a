/* Diffie-Hellman and ElGamal groups: the named ones, and a search for fresh ones. */
#ifndef RSAUTL_PRIME_H
#define RSAUTL_PRIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "rsautl/backend.h"
#include "rsautl/pool.h"
#include "rsautl/stream.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RSAUTL_PRIME_BITS_MAX 16384

/* Big-endian, without leading zeros. */
typedef struct rsautl_number {
    size_t length;
    uint8_t bytes[RSAUTL_PRIME_BITS_MAX / 8];
} rsautl_number;

/* g generates the subgroup of prime order q modulo the prime p. */
typedef struct rsautl_group {
    rsautl_number p;
    rsautl_number q;
    rsautl_number g;
} rsautl_group;

/* "modp1536" to "modp8192" (RFC 3526), "ffdhe2048" to "ffdhe8192" (RFC 7919), then NULL. */
const char *rsautl_group_name(size_t index);

/* The smallest RFC 3526 group of at least `bits` bits, or NULL. */
const char *rsautl_group_at_least(size_t bits);

/* RSAUTL_ERR_USAGE for an unknown name. */
RSAUTL_MUST_CHECK rsautl_status rsautl_group_named(const char *name, rsautl_group *group,
                                                   rsautl_error *err);

typedef enum rsautl_group_format {
    RSAUTL_GROUP_PEM = 0, /* PKCS #3 for a safe prime, else X9.42 */
    RSAUTL_GROUP_HEX,     /* p alone, on a line */
    RSAUTL_GROUP_DEC,
    RSAUTL_GROUP_MODULI /* a line for OpenSSH; safe primes only */
} rsautl_group_format;

/* A moduli line states this many Miller-Rabin rounds: search with them. */
#define RSAUTL_MODULI_ROUNDS 100

RSAUTL_MUST_CHECK rsautl_status rsautl_group_write(const rsautl_group *group,
                                                   rsautl_group_format format, rsautl_sink *sink,
                                                   rsautl_error *err);

typedef enum rsautl_prime_kind {
    RSAUTL_PRIME_SAFE = 0, /* p = 2q + 1 and g = 2; from 64 bits */
    RSAUTL_PRIME_LIMLEE,   /* p - 1 is twice a product of large primes; from 1024 bits */
    RSAUTL_PRIME_SCHNORR   /* p = kq + 1 with a 256-bit q; from 1024 bits */
} rsautl_prime_kind;

/* Zero is the default of every field but `bits`. */
typedef struct rsautl_prime_options {
    size_t bits;
    rsautl_prime_kind kind;
    /*
     * With a seed the group depends on it, `bits`, `kind` and `index` alone, in every release.
     * Each index gives an independent group.
     */
    const void *seed;
    size_t seed_length;
    uint64_t index;
    unsigned rounds; /* of Miller-Rabin, where that is more than OpenSSL's 64 or 128 */
    rsautl_backend backend;
    rsautl_pool *pool; /* must outlive the search, which occupies all of its threads */
} rsautl_prime_options;

typedef struct rsautl_prime_phase {
    uint64_t count;
    uint64_t nanoseconds; /* summed over the threads */
} rsautl_prime_phase;

typedef struct rsautl_prime_progress {
    rsautl_prime_phase sieve;   /* candidates that were searched for small factors */
    rsautl_prime_phase test;    /* base-2 tests of the survivors */
    rsautl_prime_phase confirm; /* Miller-Rabin rounds */
    /* The mean of test.count over many searches. Past tests bring the end no closer. */
    uint64_t expected_tests;
    rsautl_backend backend; /* the one in use */
    bool done;
} rsautl_prime_progress;

/* The search for one group, in the background. Any thread may poll, wait or cancel. */
typedef struct rsautl_prime_search rsautl_prime_search;

RSAUTL_MUST_CHECK rsautl_status rsautl_prime_search_start(const rsautl_prime_options *options,
                                                          rsautl_prime_search **search,
                                                          rsautl_error *err);

void rsautl_prime_search_poll(rsautl_prime_search *search, rsautl_prime_progress *progress);

#define RSAUTL_WAIT_FOREVER UINT64_MAX

/*
 * RSAUTL_ERR_TIMEOUT when `milliseconds` pass first, in which case the search goes on, and when
 * it was cancelled.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_prime_search_wait(rsautl_prime_search *search,
                                                         uint64_t milliseconds, rsautl_group *group,
                                                         rsautl_error *err);

/* Returns at once, and so does every wait. The threads stop within one exponentiation. */
void rsautl_prime_search_cancel(rsautl_prime_search *search);

/* Cancels, and waits for the threads. */
void rsautl_prime_search_free(rsautl_prime_search *search);

#ifdef __cplusplus
}
#endif

#endif
