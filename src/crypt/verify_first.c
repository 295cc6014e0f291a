/* Decrypting twice, so that nothing is released from a file that is checked only at its end. */
#include "base/ui.h"
#include "rsautl/crypt.h"
#include "stream/source.h"

/*
 * The caller's ui, wrapped so that the second pass neither asks nor warns again. It has the form of
 * a source only so that the plaintext source can own it.
 */
typedef struct replay {
    rsautl_source source;
    rsautl_decrypt_options options; /* the caller's, with `ui` in place of theirs */
    rsautl_ui ui;
    rsautl_ui callers_ui;
    ru_buffer answers; /* each rsautl_passphrase that the first pass was given */
    bool is_second_pass;
    rsautl_summary summary; /* for a caller who wants none */
} replay;

static rsautl_status replay_passphrase(void *context, const char *subject, unsigned attempt,
                                       rsautl_passphrase *out, bool *given, rsautl_error *err)
{
    replay *self = context;
    if (self->is_second_pass) {
        /* The answers are replayed from last to first, because the last one worked. */
        const size_t count = self->answers.length / sizeof *out;
        *given = attempt < count;
        if (*given) {
            memcpy(out, self->answers.data + (count - 1 - attempt) * sizeof *out, sizeof *out);
        }
        return RSAUTL_OK;
    }
    RU_TRY(
        self->callers_ui.passphrase(self->callers_ui.context, subject, attempt, out, given, err));
    ru_buffer_put(&self->answers, out, *given ? sizeof *out : 0);
    return ru_buffer_check(&self->answers, err);
}

static void replay_warn(void *context, const char *subject, const char *message)
{
    const replay *self = context;
    if (!self->is_second_pass && self->callers_ui.warn != NULL) {
        self->callers_ui.warn(self->callers_ui.context, subject, message);
    }
}

static void replay_recipient(void *context, const char *description)
{
    ru_note_recipient(&((const replay *)context)->callers_ui, description);
}

static void replay_clear(rsautl_source *source)
{
    ru_buffer_free(&((replay *)source)->answers);
}

/* Leaves a source in *plain, or NULL, whether or not it fails. */
static rsautl_status open_verified(replay *self, const rsautl_decrypt_options *options,
                                   rsautl_source *in, rsautl_source **plain, rsautl_error *err)
{
    const bool can_rewind = ru_source_can_rewind(in);
    RU_TRY(rsautl_decrypt_open(options, in, plain, err));
    if (options->signers == NULL && !options->summary->checked_at_end) {
        return RSAUTL_OK;
    }
    if (!can_rewind) {
        replay_warn(self, NULL,
                    options->summary->checked_at_end
                        ? "this format is checked only at its end, and the input cannot be read "
                          "twice, so data is passed on before it is verified"
                        : "the input cannot be read twice, so data is passed on before the "
                          "signature and the end are verified");
        return RSAUTL_OK;
    }
    RU_TRY(ru_source_drain(*plain, err));
    rsautl_source_free(*plain);
    *plain = NULL;
    RU_TRY(ru_source_rewind(in, err));
    self->is_second_pass = true;
    return rsautl_decrypt_open(options, in, plain, err);
}

rsautl_status rsautl_decrypt_open_verified(const rsautl_decrypt_options *options, rsautl_source *in,
                                           rsautl_source **plain, rsautl_error *err)
{
    static const ru_source_ops ops = {.clear = replay_clear};
    replay *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->callers_ui = options->ui != NULL ? *options->ui : (rsautl_ui){0};
    self->ui = (rsautl_ui){.passphrase = self->callers_ui.passphrase ? replay_passphrase : NULL,
                           .warn = replay_warn,
                           .context = self,
                           .recipient = replay_recipient};
    self->options = *options;
    self->options.ui = &self->ui;
    self->options.summary = options->summary != NULL ? options->summary : &self->summary;
    rsautl_source *opened = NULL;
    const rsautl_status status = open_verified(self, &self->options, in, &opened, err);
    if (opened == NULL) {
        rsautl_source_free(&self->source);
        return status;
    }
    ru_source_adopt(opened, &self->source);
    return ru_source_deliver(opened, status, plain);
}
