/* The central directory says what a ZIP holds. It must list just the members that went by. */
#ifndef RU_ARCHIVE_ZIP_DIRECTORY_H
#define RU_ARCHIVE_ZIP_DIRECTORY_H

#include "archive/reader.h"

/* Reads from the end of the last member to the ZIP's end, and settles the names and kinds. */
RSAUTL_MUST_CHECK rsautl_status ru_zip_check_directory(ru_archive *archive, rsautl_error *err);

#endif
