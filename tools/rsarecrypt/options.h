/* The command line of rsarecrypt. */
#ifndef RSARECRYPT_OPTIONS_H
#define RSARECRYPT_OPTIONS_H

#include "session.h"

/* Fills in the session's options, and refuses those that make no sense together. */
RSAUTL_MUST_CHECK rsautl_status parse_options(session *self, int argc, char **argv,
                                              rsautl_error *err);

#endif
