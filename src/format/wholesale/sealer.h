/* Cuts a stream into payloads and encrypts them in batches on the pipeline. */
#ifndef RU_FORMAT_WHOLESALE_SEALER_H
#define RU_FORMAT_WHOLESALE_SEALER_H

#include "format/wholesale/block.h"

/*
 * With a `secret` the blocks have version 2's labels, counted from 1, and there is at least one.
 * With NULL they have none, and no data gives no block.
 */
RSAUTL_MUST_CHECK rsautl_status ru_sealer_sink(const ru_rsa *rsa, const uint8_t *secret,
                                               rsautl_pool *pool, rsautl_sink *out,
                                               rsautl_sink **sink, rsautl_error *err);

#endif
