/* What the command line asks of safeprime, and the parts that do it. */
#ifndef SAFEPRIME_H
#define SAFEPRIME_H

#include "base/error.h"
#include "rsautl/prime.h"

#define SIZES_MAX 64
#define SEED_MAX 256

typedef struct seed {
    uint8_t bytes[SEED_MAX];
    size_t length;
} seed;

typedef struct request {
    size_t sizes[SIZES_MAX];
    size_t size_count;
    uint64_t count; /* of each size */
    rsautl_prime_kind kind;
    seed seed;
    uint64_t timeout; /* in milliseconds, or RSAUTL_WAIT_FOREVER */
    bool no_fallback;
    bool profile;
    size_t threads;
    rsautl_backend backend;

    const char *output;
    rsautl_group_format format;

    const char *group;
    bool list_groups;
    const char *check;
} request;

/* As against bare numbers. */
static inline bool is_for_parameters(const request *asked)
{
    return asked->format == RSAUTL_GROUP_PEM || asked->format == RSAUTL_GROUP_MODULI;
}

/* Fills *asked, and refuses what makes no sense together. */
RSAUTL_MUST_CHECK rsautl_status parse_request(int argc, char **argv, request *asked,
                                              rsautl_error *err);

/* Writes the primes to `out`, or nothing if time runs out. */
RSAUTL_MUST_CHECK rsautl_status generate(const request *asked, rsautl_sink *out, rsautl_error *err);

/* Whether a search that ran out of time was left to stop by itself. */
bool search_was_abandoned(void);

RSAUTL_MUST_CHECK rsautl_status check_file(const request *asked, rsautl_error *err);

void warn_if_small(const char *subject, size_t bits);

#endif
