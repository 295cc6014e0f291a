/*
 * Talking to a running plugin (c2sp.org/age-plugin). We send our commands and `done`. The plugin
 * then sends its own and waits for an answer to each, until its `done`. All are stanzas.
 */
#ifndef RU_FORMAT_AGE_DIALOGUE_H
#define RU_FORMAT_AGE_DIALOGUE_H

#include "format/age/header.h"
#include "rsautl/ui.h"

/* How long a plugin may take, counted anew whenever a person has answered it. */
#define RU_AGE_PLUGIN_SECONDS 30
#define RU_AGE_PLUGIN_SECONDS_VARIABLE "RSAUTL_PLUGIN_TIMEOUT"
#define RU_AGE_PLUGIN_COMMANDS_MAX (2 * RU_AGE_STANZAS_MAX)

typedef struct ru_age_dialogue {
    const char *program;
    const char *state_machine; /* such as "recipient-v1" */
    ru_span request;           /* our commands, without the `done` */
    const rsautl_ui *ui;
    /*
     * Gets each command that is not a question, a message or an error, and sets *known if it is
     * one of this state machine. A malformed one is RSAUTL_ERR_DATA.
     */
    rsautl_status (*take)(void *context, const ru_age_stanza *command, bool *known,
                          rsautl_error *err);
    void *context;
} ru_age_dialogue;

/*
 * Runs the plugin from start to end. One that is missing, dies, reports an error or breaks the
 * protocol gives RSAUTL_ERR_KEY, and one that hangs RSAUTL_ERR_TIMEOUT.
 */
RSAUTL_MUST_CHECK rsautl_status ru_age_dialogue_run(const ru_age_dialogue *dialogue,
                                                    rsautl_error *err);

/* The plugin's phase alone, over any pair of streams. */
RSAUTL_MUST_CHECK rsautl_status ru_age_dialogue_answer(const ru_age_dialogue *dialogue,
                                                       rsautl_source *in, rsautl_sink *out,
                                                       rsautl_error *err);

#endif
