/* A packet's body at any offset, through whatever lengths divide it. */
#ifndef RU_FORMAT_PGP_MESSAGE_BODY_VIEW_H
#define RU_FORMAT_PGP_MESSAGE_BODY_VIEW_H

#include "format/pgp/message/layout.h"
#include "stream/view.h"

/*
 * Reads a header at *offset, or with `length_only` the length after a part, and moves *offset past
 * it. If it cannot be read, *piece says what is there instead; a malformed header is RU_PIECE_CUT.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_view_header(ru_view *view, uint64_t *offset,
                                                   bool length_only, ru_pgp_header *header,
                                                   ru_piece *piece, rsautl_error *err);

/*
 * The body of the packet at offset `start`. Its first `regular` parts are taken to be as in
 * layout.h, without a look at their lengths. The others are found by walking from length to length,
 * and the view is cut off where one of those is lost.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_body_view(uint64_t start, uint64_t regular, ru_view **top,
                                                 rsautl_error *err);

#endif
