/* The names and kinds of a ZIP's members. */
#ifndef RU_ARCHIVE_ZIP_NAME_H
#define RU_ARCHIVE_ZIP_NAME_H

#include "archive/reader.h"
#include "archive/zip_record.h"

/*
 * Sets a member's name, in UTF-8, and its kind. The local header comes first, and the central
 * directory may then correct it. A folder stays one, since its data was not offered as a file.
 */
RSAUTL_MUST_CHECK rsautl_status ru_zip_describe(ru_archive *archive, const ru_zip_header *header,
                                                ru_member *member, rsautl_error *err);

#endif
