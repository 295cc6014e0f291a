/* ZIP, read from front to back. Each member must start just where the one before it ended. */
#ifndef RU_ARCHIVE_ZIP_H
#define RU_ARCHIVE_ZIP_H

#include "archive/reader.h"

extern const ru_archive_format ru_archive_zip;

#endif
