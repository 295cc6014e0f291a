/* --check prints a line on standard output for each entry of a file. */
#ifndef SAFEPRIME_CHECK_H
#define SAFEPRIME_CHECK_H

#include "request.h"

/* Fails with RSAUTL_ERR_DATA if an entry is bad. */
RSAUTL_MUST_CHECK rsautl_status check_file(const request *asked, rsautl_error *err);

#endif
