#include "format/age/dialogue.h"

#include <stdio.h>

#include "base/base64.h"
#include "base/memory.h"
#include "base/text.h"
#include "stream/sink.h"

#define TEXT_MAX 1024

typedef struct session {
    const ru_age_dialogue *with;
    ru_buffer transcript;
    ru_age_stanza command;
    ru_age_stanza reply;
    ru_buffer choices[2];
    ru_buffer reply_text;
    rsautl_passphrase answer;
    unsigned secret_count;
    char complaint[256]; /* the plugin's first error */
} session;

static void copy_text(char *out, size_t size, ru_span text)
{
    text = ru_span_trim(text);
    snprintf(out, size, "%.*s", (int)ru_min(text.length, size),
             text.length > 0 ? (const char *)text.data : "");
}

static void reply_with(session *self, const char *words)
{
    ru_buffer_put_span(&self->reply.words, ru_span_of(words));
}

static rsautl_status ask(session *self, rsautl_question question, bool *answered, rsautl_error *err)
{
    const rsautl_ui *ui = self->with->ui;
    char text[TEXT_MAX];
    copy_text(text, sizeof text, ru_buffer_span(&self->command.body));
    question.asker = self->with->program;
    question.text = text;
    self->answer.length = 0;
    if (ui != NULL && ui->ask != NULL) {
        RU_TRY(ui->ask(ui->context, &question, &self->answer, answered, err));
    }
    self->answer.length = ru_min(self->answer.length, RSAUTL_PASSPHRASE_MAX);
    return RSAUTL_OK;
}

static rsautl_status relay(session *self, rsautl_question_kind kind, rsautl_error *err)
{
    bool answered = false;
    RU_TRY(ask(self, (rsautl_question){.kind = kind, .earlier_secrets = self->secret_count},
               &answered, err));
    self->secret_count += kind == RSAUTL_QUESTION_SECRET;
    reply_with(self, answered ? "ok" : "fail");
    if (answered && kind != RSAUTL_QUESTION_NONE) {
        ru_buffer_put(&self->reply.body, self->answer.bytes, self->answer.length);
    }
    return RSAUTL_OK;
}

/* `confirm YES [NO]`, where each choice is in base64. */
static rsautl_status confirm(session *self, rsautl_error *err)
{
    char labels[2][128];
    for (size_t i = 0; i < 2; i++) {
        const ru_span word = ru_age_word(&self->command, 1 + i);
        self->choices[i].length = 0;
        if (!ru_base64_decode(word, RU_BASE64_UNPADDED, &self->choices[i]) ||
            self->choices[0].length == 0) {
            RU_TRY(ru_buffer_check(&self->choices[i], err));
            return RU_FAIL(err, RSAUTL_ERR_DATA, "its choices are malformed");
        }
        copy_text(labels[i], sizeof labels[i], ru_buffer_span(&self->choices[i]));
    }
    const rsautl_question question = {.kind = RSAUTL_QUESTION_CHOICE,
                                      .yes = labels[0],
                                      .no = self->choices[1].length > 0 ? labels[1] : NULL};
    bool answered = false;
    RU_TRY(ask(self, question, &answered, err));
    reply_with(self, !answered ? "fail" : self->answer.length > 0 ? "ok yes" : "ok no");
    return RSAUTL_OK;
}

static rsautl_status handle(session *self, rsautl_error *err)
{
    static const char *const relayed[] = {[RSAUTL_QUESTION_NONE] = "msg",
                                          [RSAUTL_QUESTION_SECRET] = "request-secret",
                                          [RSAUTL_QUESTION_TEXT] = "request-public"};
    const ru_age_stanza *command = &self->command;
    for (size_t kind = 0; kind < RU_COUNT(relayed); kind++) {
        if (ru_age_word_is(command, 0, relayed[kind])) {
            return relay(self, (rsautl_question_kind)kind, err);
        }
    }
    if (ru_age_word_is(command, 0, "confirm")) {
        return confirm(self, err);
    }
    bool known = ru_age_word_is(command, 0, "error");
    if (!known) {
        RU_TRY(self->with->take(self->with->context, command, &known, err));
    } else if (self->complaint[0] == '\0') {
        const ru_span text = ru_span_trim(ru_buffer_span(&command->body));
        copy_text(self->complaint, sizeof self->complaint,
                  text.length > 0 && text.data[0] != '\0' ? text : ru_buffer_span(&command->words));
    }
    reply_with(self, known ? "ok" : "unsupported");
    return RSAUTL_OK;
}

static rsautl_status converse(session *self, rsautl_source *in, rsautl_sink *out, rsautl_error *err)
{
    for (unsigned count = 0; count < RU_AGE_PLUGIN_COMMANDS_MAX; count++) {
        ru_age_stanza_clear(&self->command);
        ru_age_stanza_clear(&self->reply);
        const rsautl_status status = ru_age_read_stanza(in, &self->transcript, &self->command, err);
        if (status == RSAUTL_ERR_DATA) {
            return RU_FAIL(err, status, "what it sends is no stanza, or is too long");
        }
        RU_TRY(status);
        if (ru_age_word_is(&self->command, 0, "done")) {
            return RSAUTL_OK;
        }
        RU_TRY(handle(self, err));
        self->reply_text.length = 0;
        ru_age_put_stanza(&self->reply_text, "", &self->reply);
        RU_TRY(ru_buffer_check(&self->reply_text, err));
        RU_TRY(rsautl_sink_write(out, self->reply_text.data, self->reply_text.length, err));
    }
    return RU_FAIL(err, RSAUTL_ERR_DATA, "it sends more than %d commands",
                   RU_AGE_PLUGIN_COMMANDS_MAX);
}

rsautl_status ru_age_dialogue_answer(const ru_age_dialogue *dialogue, rsautl_source *in,
                                     rsautl_sink *out, rsautl_error *err)
{
    session self = {.with = dialogue};
    rsautl_status status = converse(&self, in, out, err);
    /* The plugin's own error message is more useful than any protocol error that follows it. */
    if (self.complaint[0] != '\0') {
        status = RU_FAIL(err, RSAUTL_ERR_KEY, "%s reports: %s", dialogue->program, self.complaint);
    } else if (status == RSAUTL_ERR_DATA) {
        status = RU_FAIL(err, RSAUTL_ERR_KEY, "%s breaks the plugin protocol: %s",
                         dialogue->program, err->message);
    }
    ru_buffer_free(&self.transcript);
    ru_age_stanza_clear(&self.command);
    ru_age_stanza_clear(&self.reply);
    ru_buffer_free(&self.choices[0]);
    ru_buffer_free(&self.choices[1]);
    ru_buffer_free(&self.reply_text);
    ru_wipe(&self.answer, sizeof self.answer);
    return status;
}
