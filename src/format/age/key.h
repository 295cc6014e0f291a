/* Reading, making and naming age keys of any kind. */
#ifndef RU_FORMAT_AGE_KEY_H
#define RU_FORMAT_AGE_KEY_H

#include "format/age/kind.h"
#include "key/set.h"

/* The entry's key is a ru_age_key. */
extern const ru_key_type ru_age_key_type;

typedef enum ru_age_text {
    RU_AGE_OTHER_TEXT,
    RU_AGE_RECIPIENT_TEXT,
    RU_AGE_IDENTITY_TEXT
} ru_age_text;

/* What a word is meant to be, which it may fail to be on closer inspection. */
ru_age_text ru_age_classify(ru_span word);

/* The errors never quote the word. Free *key with ru_age_key_type.free. */
RSAUTL_MUST_CHECK rsautl_status ru_age_key_parse(ru_span word, const char *name,
                                                 const rsautl_ui *ui, ru_age_key **key,
                                                 rsautl_error *err);

/* Appends a new identity, after a comment with its recipient. */
RSAUTL_MUST_CHECK rsautl_status ru_age_key_generate(const ru_age_kind *kind, ru_buffer *out,
                                                    rsautl_error *err);

/*
 * Gives the entry as an age key, or NULL if it is none. A bare key is made one in `scratch`, which
 * starts as {0} and is given to ru_age_key_clear at the end.
 */
RSAUTL_MUST_CHECK rsautl_status ru_age_key_of(const ru_key_entry *entry, ru_age_key *scratch,
                                              ru_age_key **key, rsautl_error *err);

void ru_age_key_clear(ru_age_key *key);

/* Computes an identity's public key. That waits until it is needed, since ML-KEM may be missing. */
RSAUTL_MUST_CHECK rsautl_status ru_age_key_complete(ru_age_key *key, rsautl_error *err);

/* Appends the recipient of a complete key that is not bare. A plugin's identity hides it. */
RSAUTL_MUST_CHECK rsautl_status ru_age_put_recipient(const ru_age_key *key, ru_buffer *out,
                                                     rsautl_error *err);

/* Names a complete key and its file for a person. */
RSAUTL_MUST_CHECK rsautl_status ru_age_key_describe(const ru_age_key *key, char *text, size_t size,
                                                    rsautl_error *err);

#endif
