/* Recognising the named groups. */
#ifndef RU_PRIME_NAMED_H
#define RU_PRIME_NAMED_H

#include "rsautl/prime.h"

/* *name is that of the group whose prime is `p`, or NULL. */
RSAUTL_MUST_CHECK rsautl_status ru_group_identify(const rsautl_number *p, const char **name,
                                                  rsautl_error *err);

#endif
