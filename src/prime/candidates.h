/* The first probable prime in a sequence of public numbers, found with all threads and lanes. */
#ifndef RU_PRIME_CANDIDATES_H
#define RU_PRIME_CANDIDATES_H

#include <openssl/bn.h>

#include "prime/trial.h"
#include "prime/workers.h"

typedef struct ru_candidates {
    size_t bits;  /* of the largest number */
    size_t count; /* of candidates */
    /* A candidate is one number, or with `paired` two that must both pass, tested in turn. */
    bool paired;
    /* Gives an odd number, the same on every call, or false if memory ran out. */
    bool (*number)(const void *context, size_t index, bool second, BIGNUM *out, BN_CTX *scratch);
    const void *context;
    const ru_trial *trial; /* NULL if the candidates have been sieved */
} ru_candidates;

/*
 * Moves *index up to the first candidate that passes the base-2 test, or to candidates->count. The
 * result does not depend on the threads or the back end.
 */
RSAUTL_MUST_CHECK rsautl_status ru_first_probable_prime(ru_workers *workers,
                                                        const ru_candidates *candidates,
                                                        size_t *index, rsautl_error *err);

#endif
