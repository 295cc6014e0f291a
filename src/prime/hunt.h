/* The first probable prime in a sequence of public numbers, found with all threads and lanes. */
#ifndef RU_PRIME_HUNT_H
#define RU_PRIME_HUNT_H

#include <openssl/bn.h>

#include "prime/crew.h"
#include "prime/trial.h"

typedef struct ru_hunt {
    size_t bits;  /* of the largest number */
    size_t count; /* of candidates */
    /* A candidate is one number, or with `paired` two that must both pass, tested in turn. */
    bool paired;
    /* Gives an odd number, the same on every call, or false if memory ran out. */
    bool (*number)(const void *context, size_t index, bool second, BIGNUM *out, BN_CTX *scratch);
    const void *context;
    const ru_trial *trial; /* NULL if the candidates have been sieved */
} ru_hunt;

/*
 * Moves *index up to the first candidate that passes the base-2 test, or to hunt->count. The
 * result does not depend on the threads or the back end.
 */
RSAUTL_MUST_CHECK rsautl_status ru_hunt_next(ru_crew *crew, const ru_hunt *hunt, size_t *index,
                                             rsautl_error *err);

#endif
