#include "common/question.h"

#include <stdio.h>

#include "common/message.h"
#include "common/prompt.h"

#define CHOICE_ATTEMPTS 3
#define QUESTION_MAX 1536

static rsautl_status choose(const rsautl_question *question, char *text, rsautl_passphrase *answer,
                            bool *answered, rsautl_error *err)
{
    const size_t used = strlen(text);
    snprintf(text + used, QUESTION_MAX - used, " [1 = %s%s%s]", question->yes,
             question->no != NULL ? ", 2 = " : "", question->no != NULL ? question->no : "");
    for (unsigned attempt = 0; attempt < CHOICE_ATTEMPTS && !*answered; attempt++) {
        RSAUTL_TRY(cli_prompt_openly(text, answer, err));
        const bool refuses = question->no != NULL && answer->length == 1 && answer->bytes[0] == '2';
        *answered = refuses || (answer->length == 1 && answer->bytes[0] == '1');
        answer->length = !refuses;
    }
    return RSAUTL_OK;
}

rsautl_status cli_ask(const rsautl_question *question, const char *pass_option,
                      rsautl_passphrase *answer, bool *answered, rsautl_error *err)
{
    char text[QUESTION_MAX];
    const int length = snprintf(text, sizeof text, "%s: %s", question->asker, question->text);
    if (question->kind == RSAUTL_QUESTION_NONE) {
        cli_say(text);
        *answered = true;
        return RSAUTL_OK;
    }
    if (!cli_has_terminal()) {
        cli_warn(question->asker, "there is no terminal to ask on: %s", question->text);
        if (question->kind == RSAUTL_QUESTION_SECRET) {
            cli_warn(question->asker, "give the answer with %s", pass_option);
        }
        return RSAUTL_OK;
    }
    /* The prompt adds a colon of its own. */
    if (length < QUESTION_MAX && text[length - 1] == ':') {
        text[length - 1] = '\0';
    }
    if (question->kind == RSAUTL_QUESTION_CHOICE) {
        return choose(question, text, answer, answered, err);
    }
    *answered = true;
    return question->kind == RSAUTL_QUESTION_SECRET ? cli_prompt(text, pass_option, answer, err)
                                                    : cli_prompt_openly(text, answer, err);
}
