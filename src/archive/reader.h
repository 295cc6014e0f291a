/* What the formats share with the reader that drives them. */
#ifndef RU_ARCHIVE_READER_H
#define RU_ARCHIVE_READER_H

#include <gcrypt.h>

#include "archive/members.h"
#include "stream/source.h"

typedef struct ru_archive ru_archive;

typedef struct ru_archive_format {
    /* Adds the next member and opens `data` on it, or leaves that NULL behind a verified end. */
    rsautl_status (*open_member)(ru_archive *archive, rsautl_error *err);
    /* Called when `data` has ended. May be NULL. */
    rsautl_status (*close_member)(ru_archive *archive, ru_member *member, rsautl_error *err);
} ru_archive_format;

struct ru_archive {
    const ru_archive_format *format;
    rsautl_source *outer;
    rsautl_source *decompressed; /* NULL unless the archive is compressed as a whole */
    rsautl_source *in;           /* the archive itself: one of the two above */
    rsautl_source *data;         /* the last member's, until it is closed */
    ru_members members;
    /* Of the last member, in a ZIP. */
    gcry_md_hd_t crc;
    uint64_t data_offset;
};

extern const ru_archive_format ru_archive_zip;
extern const ru_archive_format ru_archive_tar;

/* Sets *decompressed if `in` starts as a compressed file does, and leaves it alone otherwise. */
RSAUTL_MUST_CHECK rsautl_status ru_archive_decompress(rsautl_source *in,
                                                      rsautl_source **decompressed,
                                                      rsautl_error *err);

/* Consumes zeros, up to the end of `in` or to the first other byte. */
RSAUTL_MUST_CHECK rsautl_status ru_archive_skip_zeros(rsautl_source *in, bool *ended,
                                                      rsautl_error *err);

/* The refusal of content that is in no format of ours. */
RSAUTL_MUST_CHECK rsautl_status ru_archive_refuse(const char *content, rsautl_error *err);

#endif
