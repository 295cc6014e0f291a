/*
 * A strict reader of ZIP and tar, compressed or not, from a stream. It reaches the end only if
 * every byte of the stream is accounted for, so no member can go missing in silence. Bytes that
 * belong to no member must be zeros, a self-extractor or a signature, or else they get a warning.
 */
#ifndef RU_ARCHIVE_ARCHIVE_H
#define RU_ARCHIVE_ARCHIVE_H

#include "archive/members.h"
#include "rsautl/ui.h"
#include "stream/source.h"

typedef struct ru_archive ru_archive;

typedef struct ru_archive_options {
    /* The character set of a ZIP's names that are not marked as Unicode, or NULL to guess. */
    const char *names;
    const rsautl_ui *ui; /* is told of bytes that belong to no member; may be NULL */
} ru_archive_options;

/* Fails with RSAUTL_ERR_USAGE unless this system can convert names from the character set. */
RSAUTL_MUST_CHECK rsautl_status ru_archive_check_charset(const char *charset, rsautl_error *err);

/* `in` must be unread, and outlive the archive. */
RSAUTL_MUST_CHECK rsautl_status ru_archive_open(rsautl_source *in, ru_archive_options options,
                                                ru_archive **archive, rsautl_error *err);

/*
 * Reads on to the next file, which is then the last of the members, and lends its data until the
 * next call. *data is NULL once `in` has ended and all checks have passed. After that, or after a
 * failure, do not call it again.
 */
RSAUTL_MUST_CHECK rsautl_status ru_archive_next(ru_archive *archive, rsautl_source **data,
                                                rsautl_error *err);

/*
 * The members so far. Their data, kinds and names are provisional until the end: a ZIP has the
 * last word on them in its central directory, where a file can turn out to be a link.
 */
const ru_members *ru_archive_members(const ru_archive *archive);

void ru_archive_free(ru_archive *archive);

#endif
