/* The two versions of wholesale RSA, as rows of the table of formats. */
#ifndef RU_FORMAT_WHOLESALE_FORMAT_H
#define RU_FORMAT_WHOLESALE_FORMAT_H

#include "format/format.h"

extern const ru_format ru_wholesale1_format;
extern const ru_format ru_wholesale2_format;

#endif
