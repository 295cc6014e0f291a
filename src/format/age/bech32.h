/*
 * Bech32 (BIP 173) without its limit on length: a prefix, "1", the bytes in groups of five bits,
 * and six characters of checksum. The bytes may be secret: only the verdict depends on them.
 */
#ifndef RU_FORMAT_AGE_BECH32_H
#define RU_FORMAT_AGE_BECH32_H

#include "base/buffer.h"

/* The text has the letter case of the first character of `prefix`. */
void ru_bech32_put(ru_buffer *out, const char *prefix, ru_span bytes);

/*
 * Appends the bytes to `out`, and points *prefix at what comes before the last "1". False if the
 * text is malformed, mixes letter cases or fails its checksum, or if `out` has run out of memory.
 */
bool ru_bech32_decode(ru_span text, ru_span *prefix, ru_buffer *out);

#endif
