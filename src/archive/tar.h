/* tar, in all the dialects that libarchive reads. */
#ifndef RU_ARCHIVE_TAR_H
#define RU_ARCHIVE_TAR_H

#include "archive/reader.h"

#define RU_TAR_BLOCK ((size_t)512)

extern const ru_archive_format ru_archive_tar;

/* Whether `data` starts with a block whose checksum is right, the only mark of the oldest tars. */
bool ru_tar_is_header(ru_span data);

/* Whether `data` starts with a header, or with what is left of a damaged or cut one. */
bool ru_tar_may_be_header(ru_span data);

#endif
