#ifndef CLI_RESTORE_TIME_H
#define CLI_RESTORE_TIME_H

#include "rsautl/crypt.h"

/*
 * Warns how long this machine would take to restore `length` bytes, or a gigabyte of an unknown
 * length, that are encrypted to the one bare key of `options` in the format rsa.
 */
void cli_warn_of_restore_time(const rsautl_encrypt_options *options, uint64_t length);

#endif
