/* What nearly every file of the programs needs. They use only the library's public headers. */
#ifndef CLI_BASE_H
#define CLI_BASE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "rsautl/error.h"

#define CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
