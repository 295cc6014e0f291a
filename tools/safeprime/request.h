/* What the command line asks of safeprime. */
#ifndef SAFEPRIME_REQUEST_H
#define SAFEPRIME_REQUEST_H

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
    bool keep_partial;
    bool profile;
    size_t threads;
    rsautl_backend backend;

    const char *output;
    rsautl_group_format format;

    const char *group;
    bool list_groups;
    const char *check;
} request;

/* Whether the output is parameters for use, as against bare numbers. */
static inline bool is_for_parameters(const request *asked)
{
    return asked->format == RSAUTL_GROUP_PEM || asked->format == RSAUTL_GROUP_MODULI;
}

/* Fills *asked, and refuses what makes no sense together. */
RSAUTL_MUST_CHECK rsautl_status parse_request(int argc, char **argv, request *asked,
                                              rsautl_error *err);

/* Warns that parameters of this size are weak, if they are. */
void warn_if_small(const char *subject, size_t bits);

#endif
