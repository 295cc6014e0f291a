/* Key files that we recognise but cannot use. */
#ifndef RU_KEY_FOREIGN_H
#define RU_KEY_FOREIGN_H

#include "base/bytes.h"

typedef struct ru_foreign_key {
    const char *what; /* such as "a PuTTY key" */
    const char *hint; /* how to get a key that we can use */
    bool is_secret;
} ru_foreign_key;

/* NULL if the file is of no kind that we know. A secret kind is preferred to a public one. */
const ru_foreign_key *ru_foreign_key_detect(ru_span file);

#endif
