/*
 * What follows the header. Each chunk has 64 KiB of plaintext and a tag. The last one may be
 * shorter, and is empty only if it is the first too.
 *
 *     salt (16) | chunk 0 | chunk 1 | ... | last chunk
 *     key = HKDF(file key, salt, "payload")        nonce = index (11) | 1 if last, else 0
 */
#ifndef RU_FORMAT_AGE_PAYLOAD_H
#define RU_FORMAT_AGE_PAYLOAD_H

#include "chunk/chunk.h"
#include "format/age/primitives.h"

#define RU_AGE_SALT_SIZE 16
#define RU_AGE_CHUNK_SIZE (64 * RU_KIB)
#define RU_AGE_SEALED_CHUNK_SIZE (RU_AGE_CHUNK_SIZE + RU_AGE_TAG_SIZE)

RSAUTL_MUST_CHECK rsautl_status ru_age_payload_sink(const ru_age_file_key *file_key,
                                                    rsautl_pool *pool, rsautl_sink *out,
                                                    rsautl_sink **sink, rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_age_payload_source(const ru_age_file_key *file_key,
                                                      rsautl_pool *pool, rsautl_source *in,
                                                      rsautl_source **source, rsautl_error *err);

/* `in` reads *top, and has got as far as the salt. */
RSAUTL_MUST_CHECK rsautl_status ru_age_payload_view(const ru_age_file_key *file_key,
                                                    rsautl_pool *pool, rsautl_source *in,
                                                    ru_view **top, rsautl_error *err);

#endif
