/*
 * The limit on what a layer of compression expands to. Without it, a few bytes could stand for
 * terabytes that the reader only drops, such as padding, or the empty blocks of an inner layer.
 */
#ifndef RU_FORMAT_PGP_MESSAGE_EXPANSION_H
#define RU_FORMAT_PGP_MESSAGE_EXPANSION_H

#include "stream/source.h"

/* How far the reading of a message has got. */
typedef struct ru_pgp_progress {
    const rsautl_source *input;
    uint64_t data_given;
} ru_pgp_progress;

/*
 * Puts a source on *top that owns the old one and passes its bytes on. It fails once they run
 * further ahead of *progress than limits.h allows. *progress must outlive it.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_limit_expansion(const ru_pgp_progress *progress,
                                                       rsautl_source **top, rsautl_error *err);

#endif
