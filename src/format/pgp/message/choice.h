/* The choice of ciphers, modes and compression, from the options and the keys' preferences. */
#ifndef RU_FORMAT_PGP_MESSAGE_CHOICE_H
#define RU_FORMAT_PGP_MESSAGE_CHOICE_H

#include "format/pgp/key/ring.h"
#include "format/pgp/message/layer.h"
#include "format/pgp/message/limits.h"
#include "rsautl/crypt.h"

typedef struct ru_pgp_choice {
    ru_pgp_suite suites[RU_PGP_CASCADE_MAX]; /* innermost first */
    size_t count;
    ru_pgp_compression compression;
} ru_pgp_choice;

/* RSAUTL_ERR_USAGE for options that do not go together. Warns of a 64-bit cipher. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_choose(const rsautl_encrypt_options *options,
                                              const ru_pgp_recipient *recipients, size_t count,
                                              ru_pgp_choice *choice, rsautl_error *err);

#endif
