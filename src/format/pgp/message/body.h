/* Reading packets from a stream, through whatever lengths divide their bodies. */
#ifndef RU_FORMAT_PGP_MESSAGE_BODY_H
#define RU_FORMAT_PGP_MESSAGE_BODY_H

#include "format/pgp/packet.h"
#include "stream/source.h"

#define RU_PGP_FAIL_CUT(err)                                                                       \
    RU_FAIL(err, RSAUTL_ERR_DATA, "the OpenPGP message is cut off or damaged")
#define RU_PGP_FAIL_MALFORMED(err, what)                                                           \
    RU_FAIL(err, RSAUTL_ERR_DATA, "the OpenPGP message is damaged: %s", what)

typedef struct ru_pgp_body {
    rsautl_source *in;
    ru_pgp_header part; /* its length counts down */
} ru_pgp_body;

/* Reads the next packet's header, unless `in` has ended. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_body_open(rsautl_source *in, ru_pgp_body *body, bool *found,
                                                 rsautl_error *err);

/* As ru_source_next and ru_source_wait. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_body_next(ru_pgp_body *body, size_t limit, ru_span *out,
                                                 rsautl_error *err);
bool ru_pgp_body_wait(ru_pgp_body *body, uint64_t deadline);

/* Whether the end is known without reading on. */
static inline bool ru_pgp_body_ended(const ru_pgp_body *body)
{
    return body->part.extent == RU_PGP_WHOLE && body->part.length == 0;
}

/* Reads exactly `length` bytes. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_body_fill(ru_pgp_body *body, uint8_t *buffer, size_t length,
                                                 rsautl_error *err);

/* Appends the body of a packet that is not data, and so has one length, of at most `limit`. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_body_slurp(ru_pgp_body *body, size_t limit, ru_buffer *out,
                                                  rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_pgp_body_skip(ru_pgp_body *body, rsautl_error *err);

/* The rest of the body as a source, which takes it over. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_body_source(const ru_pgp_body *body, rsautl_source **source,
                                                   rsautl_error *err);

#endif
