/*
 * A ZIP member under LZMA or xz, as a source. libarchive cannot find the end of one by itself, and
 * calls some sound ones damaged, such as an empty one. Each consumes just the member's data.
 */
#ifndef RU_ARCHIVE_ZIP_LZMA_H
#define RU_ARCHIVE_ZIP_LZMA_H

#include "stream/source.h"

/* `size` is that of the output, or RSAUTL_LENGTH_UNKNOWN if the data has an end marker. */
RSAUTL_MUST_CHECK rsautl_status ru_zip_lzma_source(rsautl_source *in, uint64_t size,
                                                   rsautl_source **source, rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_zip_xz_source(rsautl_source *in, rsautl_source **source,
                                                 rsautl_error *err);

#endif
