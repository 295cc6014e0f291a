#ifndef RU_ARCHIVE_DETECT_H
#define RU_ARCHIVE_DETECT_H

#include "archive/reader.h"

/*
 * Adds a layer for each compression around the archive, sets its format, and leaves `in` at its
 * first header. Content of any other kind is refused, by its name if that is known.
 */
RSAUTL_MUST_CHECK rsautl_status ru_archive_detect(ru_archive *archive, rsautl_error *err);

#endif
