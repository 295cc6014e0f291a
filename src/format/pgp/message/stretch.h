/*
 * Bytes of a regular file that the owner of a pipeline sets aside and a worker reads, just before
 * it needs them. Reading is what limits the speed, and this spreads it over the threads.
 */
#ifndef RU_FORMAT_PGP_MESSAGE_STRETCH_H
#define RU_FORMAT_PGP_MESSAGE_STRETCH_H

#include "format/pgp/message/body.h"

typedef struct ru_pgp_stretch {
    ru_region region;
    uint64_t offset;
    ru_pgp_header part; /* RU_PGP_UNBOUNDED where no packet lengths lie among the bytes */
} ru_pgp_stretch;

/* Reads the next `length` bytes, and steps over the packet lengths among them. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_stretch_read(ru_pgp_stretch *stretch, uint8_t *out,
                                                    size_t length, rsautl_error *err);

/*
 * Consumes `length` bytes of a body without reading them, as a stretch that has `extra` more.
 * Leaves *found false, and the body alone, unless they are all there, in a regular file and in
 * parts large enough to be worth it.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_stretch_of_body(ru_pgp_body *body, size_t length,
                                                       size_t extra, ru_pgp_stretch *stretch,
                                                       bool *found, rsautl_error *err);

#endif
