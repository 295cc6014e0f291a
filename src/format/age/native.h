/* What the kinds of key that age defines have in common: one stanza each, with fixed fields. */
#ifndef RU_FORMAT_AGE_NATIVE_H
#define RU_FORMAT_AGE_NATIVE_H

#include "format/age/key.h"

/* A kind's `wrap` and `unwrap`, which go through its `seal` and `open`. */
rsautl_status ru_age_native_wrap(const ru_age_key *key, const ru_age_file_key *file_key,
                                 ru_age_header *header, ru_buffer *labels, rsautl_error *err);
rsautl_status ru_age_native_unwrap(ru_age_key *key, ru_age_search *search, rsautl_error *err);

/* The start of the SHA-256 of `bytes`. */
RSAUTL_MUST_CHECK rsautl_status ru_age_short_hash(ru_span bytes, uint8_t out[RU_AGE_HINT_SIZE],
                                                  rsautl_error *err);

/* X25519 with a stanza's share. One of small order is RSAUTL_ERR_DATA. */
RSAUTL_MUST_CHECK rsautl_status ru_age_agree(const uint8_t *secret, const uint8_t *share,
                                             uint8_t *shared, rsautl_error *err);

/* Appends the wrapped file key to a stanza's body. */
RSAUTL_MUST_CHECK rsautl_status ru_age_put_wrapped(const ru_age_cipher_key *key,
                                                   const ru_age_file_key *file_key, ru_buffer *body,
                                                   rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_age_refuse_stanza(const char *type, rsautl_error *err);

#endif
