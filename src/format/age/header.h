/*
 * The header of an age file, and the stanzas that it and the plugin protocol are made of.
 *
 *     age-encryption.org/v1
 *     -> TYPE ARGUMENT...     one stanza or more
 *     BODY                    base64 in lines of 64, and always a shorter last one
 *     --- MAC                 of all before it, up to the three dashes
 */
#ifndef RU_FORMAT_AGE_HEADER_H
#define RU_FORMAT_AGE_HEADER_H

#include "format/age/primitives.h"
#include "stream/source.h"

#define RU_AGE_MAGIC "age-encryption.org/"
#define RU_AGE_STANZAS_MAX 1024
#define RU_AGE_HEADER_MAX (2 * RU_MIB)

/* {0} is an empty one. */
typedef struct ru_age_stanza {
    ru_buffer words; /* the type and the arguments, one space apart */
    ru_buffer body;
} ru_age_stanza;

/* The type has the index 0. A word that is not there is empty. */
ru_span ru_age_word(const ru_age_stanza *stanza, size_t index);

bool ru_age_word_is(const ru_age_stanza *stanza, size_t index, const char *text);

/* Whether the word is the base64 of exactly `size` bytes, which then are in `out`. */
RSAUTL_MUST_CHECK rsautl_status ru_age_decode_word(const ru_age_stanza *stanza, size_t index,
                                                   uint8_t *out, size_t size, bool *valid,
                                                   rsautl_error *err);

/* Appends a space and the base64 of `bytes` to the words. */
void ru_age_add_word(ru_age_stanza *stanza, ru_span bytes);

void ru_age_stanza_clear(ru_age_stanza *stanza);

/* Appends a stanza's text, with `prefix` before its words. Any failure stays in `out`. */
void ru_age_put_stanza(ru_buffer *out, const char *prefix, const ru_age_stanza *stanza);

/*
 * Reads into an empty stanza and appends its text to `transcript`, which may not grow past
 * RU_AGE_HEADER_MAX. What is malformed or cut off gives RSAUTL_ERR_DATA.
 */
RSAUTL_MUST_CHECK rsautl_status ru_age_read_stanza(rsautl_source *in, ru_buffer *transcript,
                                                   ru_age_stanza *stanza, rsautl_error *err);

/* {0} is an empty one. */
typedef struct ru_age_header {
    ru_age_stanza *stanzas;
    size_t count;
    ru_buffer text; /* what the MAC covers, in a header that was read */
    uint8_t mac[RU_AGE_KEY_SIZE];
} ru_age_header;

/* Appends an empty stanza. One too many gives `refusal`. */
RSAUTL_MUST_CHECK rsautl_status ru_age_header_add(ru_age_header *header, rsautl_status refusal,
                                                  ru_age_stanza **stanza, rsautl_error *err);

/* Consumes a header from `in`. It does not check the MAC. */
RSAUTL_MUST_CHECK rsautl_status ru_age_header_read(rsautl_source *in, ru_age_header *header,
                                                   rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_age_header_verify(const ru_age_header *header,
                                                     const ru_age_file_key *file_key, bool *valid,
                                                     rsautl_error *err);

/* Appends the whole header, with its MAC, to an empty `out`. */
RSAUTL_MUST_CHECK rsautl_status ru_age_header_write(const ru_age_header *header,
                                                    const ru_age_file_key *file_key, ru_buffer *out,
                                                    rsautl_error *err);

void ru_age_header_clear(ru_age_header *header);

#endif
