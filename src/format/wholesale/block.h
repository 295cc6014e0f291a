/* What writing and reading share in both versions: labels and single blocks. */
#ifndef RU_FORMAT_WHOLESALE_BLOCK_H
#define RU_FORMAT_WHOLESALE_BLOCK_H

#include "format/wholesale/wholesale.h"

#define RU_WHOLESALE_SECRET_SIZE 32
/* Version 1 starts with the magic number, the version and its length, and ends with a SHA-256. */
#define RU_WHOLESALE1_HEADER_SIZE (RU_WHOLESALE_MAGIC_SIZE + 8)
#define RU_WHOLESALE1_TRAILER_SIZE 32

/* What the labels of a file are made from. */
typedef struct ru_block_context {
    const ru_rsa *rsa;
    bool labelled; /* version 2; otherwise all labels are empty */
    uint8_t secret[RU_WHOLESALE_SECRET_SIZE];
} ru_block_context;

/* `secret` is NULL for version 1. */
void ru_block_context_init(ru_block_context *context, const ru_rsa *rsa, const uint8_t *secret);

void ru_block_label(const ru_block_context *context, uint64_t index, bool last,
                    ru_rsa_label *label);

/* Encrypts one block on this thread and writes it. */
RSAUTL_MUST_CHECK rsautl_status ru_block_write(const ru_rsa *rsa, ru_span payload, ru_span label,
                                               rsautl_sink *out, rsautl_error *err);

/*
 * Decrypts the next block of `in` on this thread, without consuming it. An invalid block gives an
 * empty payload, and so does one that is cut short, which sets *cut too.
 */
RSAUTL_MUST_CHECK rsautl_status ru_block_peek(const ru_rsa *rsa, rsautl_source *in, ru_span label,
                                              ru_buffer *payload, bool *cut, rsautl_error *err);

/* The one error for all that can be wrong with a block, so that it is no padding oracle. */
#define RU_FAIL_BLOCK(err, index)                                                                  \
    RU_FAIL(err, RSAUTL_ERR_DATA, "damaged or forged: block %llu does not verify",                 \
            (unsigned long long)(index))

#define RU_FAIL_CUT_OFF(err)                                                                       \
    RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "its writing or copying did not finish",                    \
                 "cut off: the end of the encrypted data is missing")

#endif
