/* The age format, version 1 (c2sp.org/age). */
#ifndef RU_FORMAT_AGE_FORMAT_H
#define RU_FORMAT_AGE_FORMAT_H

#include "format/format.h"

extern const ru_format ru_age_format;

#endif
