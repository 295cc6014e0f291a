/*
 * Decrypting part of a file: the bytes at an offset, or all that has survived damage. Only verified
 * bytes are given. That takes a format whose chunks are verified one by one, so CFB, wholesale
 * version 1, zlib compression, cascades and armor are refused, and so is `signers`.
 *
 * `in` is a regular file, a block device or memory. It and what the options point to must outlive
 * the result.
 */
#ifndef RSAUTL_PARTIAL_H
#define RSAUTL_PARTIAL_H

#include "rsautl/crypt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A plaintext that can be read at any offset, by one thread at a time. */
typedef struct rsautl_seekable rsautl_seekable;

RSAUTL_MUST_CHECK rsautl_status rsautl_seekable_open(const rsautl_decrypt_options *options,
                                                     rsautl_source *in, rsautl_seekable **plain,
                                                     rsautl_error *err);

/*
 * Reads `capacity` bytes, and fewer only where the plaintext is verified to end. At damage it fails
 * with RSAUTL_ERR_DATA, and *length counts the good bytes before it. Other offsets stay readable.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_seekable_read(rsautl_seekable *plain, uint64_t offset,
                                                     void *buffer, size_t capacity, size_t *length,
                                                     rsautl_error *err);

void rsautl_seekable_free(rsautl_seekable *plain);

/* The same as a source: `length` bytes from `start`, or with RSAUTL_LENGTH_UNKNOWN all the rest. */
RSAUTL_MUST_CHECK rsautl_status rsautl_decrypt_range(const rsautl_decrypt_options *options,
                                                     rsautl_source *in, uint64_t start,
                                                     uint64_t length, rsautl_source **plain,
                                                     rsautl_error *err);

/* Plaintext that salvage could not restore. */
typedef struct rsautl_loss {
    uint64_t offset;
    /* The zeros that stand for it. RSAUTL_LENGTH_UNKNOWN if the output ends here instead. */
    uint64_t length;
    bool guessed; /* more may have been lost, so later data may come too early */
} rsautl_loss;

typedef void (*rsautl_loss_fn)(void *context, const rsautl_loss *loss);

/*
 * A source that goes on past damage, and tells `on_loss` of each gap in order. Unlike any other, it
 * ends well although data is missing. It fails if no byte at all can be restored.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_decrypt_salvage(const rsautl_decrypt_options *options,
                                                       rsautl_source *in, rsautl_loss_fn on_loss,
                                                       void *context, rsautl_source **plain,
                                                       rsautl_error *err);

#ifdef __cplusplus
}
#endif

#endif
