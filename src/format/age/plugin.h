/* Keys that the program age-plugin-NAME handles: age1NAME1... and AGE-PLUGIN-NAME-1... */
#ifndef RU_FORMAT_AGE_PLUGIN_H
#define RU_FORMAT_AGE_PLUGIN_H

#include "format/age/kind.h"

#define RU_AGE_PLUGIN_RECIPIENT "age1"
#define RU_AGE_PLUGIN_IDENTITY "AGE-PLUGIN-"

typedef struct ru_age_program {
    char text[128];
} ru_age_program;

/* Makes `key`, whose `is_private` is set, a plugin's key with this Bech32 prefix and content. */
RSAUTL_MUST_CHECK rsautl_status ru_age_plugin_key(ru_span prefix, ru_span bytes, ru_age_key *key,
                                                  rsautl_error *err);

ru_age_program ru_age_plugin_program(const ru_age_key *key);

/* What a plugin has said while wrapping. */
typedef struct ru_age_wrapping {
    ru_age_header *header;
    ru_buffer *labels;
    bool has_labels;
} ru_age_wrapping;

/* The `take` of each state machine. The contexts are a ru_age_wrapping and an empty ru_buffer. */
rsautl_status ru_age_take_wrapping(void *context, const ru_age_stanza *command, bool *known,
                                   rsautl_error *err);
rsautl_status ru_age_take_file_key(void *context, const ru_age_stanza *command, bool *known,
                                   rsautl_error *err);

#endif
