/*
 * OpenPGP's ASCII armor (RFC 9580, 6). The sink and the source borrow the stream that they wrap.
 *
 *     -----BEGIN PGP MESSAGE-----
 *     Comment: headers, which we skip, and then an empty line
 *
 *     the data in base64
 *     =the CRC-24 of the data in base64, which may be missing
 *     -----END PGP MESSAGE-----
 */
#ifndef RU_STREAM_ARMOR_ARMOR_H
#define RU_STREAM_ARMOR_ARMOR_H

#include "rsautl/ui.h"
#include "stream/sink.h"
#include "stream/source.h"

typedef enum ru_armor_kind {
    RU_ARMOR_NONE, /* no block was found */
    RU_ARMOR_MESSAGE,
    RU_ARMOR_PUBLIC_KEY,
    RU_ARMOR_PRIVATE_KEY,
    RU_ARMOR_SIGNATURE,
    RU_ARMOR_SIGNED_TEXT, /* gpg --clearsign */
    RU_ARMOR_OTHER        /* such as gpg --enarmor's */
} ru_armor_kind;

/* What stands after "BEGIN PGP ", such as "PUBLIC KEY BLOCK". */
const char *ru_armor_label(ru_armor_kind kind);

/* The kind of the first block that begins in `text`, which may be just the start of a file. */
ru_armor_kind ru_armor_detect(ru_span text);

/* gpg 2.2 misreads some blocks without a checksum. RFC 9580 forbids one for its own versions. */
RSAUTL_MUST_CHECK rsautl_status ru_armor_sink(ru_armor_kind kind, bool with_checksum,
                                              rsautl_sink *out, rsautl_sink **sink,
                                              rsautl_error *err);

/*
 * Skips any text up to the next block and gives its kind and its bytes; at the end of `in`,
 * RU_ARMOR_NONE and NULL. The source ends once the END line is consumed, and then this may be
 * called again. Damage is RSAUTL_ERR_DATA, and so is binary data in place of the text, since it may
 * be a key or a message that would be lost. A wrong checksum is only a warning to `ui` about the
 * file `name` (RFC 9580, 6.1); both may be NULL. Signed text is not base64: free that source
 * unread.
 */
RSAUTL_MUST_CHECK rsautl_status ru_armor_source(rsautl_source *in, const rsautl_ui *ui,
                                                const char *name, ru_armor_kind *kind,
                                                rsautl_source **source, rsautl_error *err);

#endif
