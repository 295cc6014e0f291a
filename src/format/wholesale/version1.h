/* The layout of version 1. */
#ifndef RU_FORMAT_WHOLESALE_VERSION1_H
#define RU_FORMAT_WHOLESALE_VERSION1_H

#include "format/wholesale/wholesale.h"

/* The magic number, the version, and the length of the data with this header. */
#define RU_WHOLESALE1_HEADER_SIZE (RU_WHOLESALE_MAGIC_SIZE + 8)
/* SHA-256 of all blocks before the trailer. */
#define RU_WHOLESALE1_TRAILER_SIZE 32

#endif
