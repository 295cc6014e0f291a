#include "base/ui.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

void ru_warn(const rsautl_ui *ui, const char *subject, const char *format, ...)
{
    if (ui == NULL || ui->warn == NULL) {
        return;
    }
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ui->warn(ui->context, subject, message);
}

void ru_note_recipient(const rsautl_ui *ui, const char *description)
{
    if (ui != NULL && ui->recipient != NULL) {
        ui->recipient(ui->context, description);
    }
}

static rsautl_status try_each(const rsautl_ui *ui, const char *subject, ru_unlock_fn unlock,
                              void *context, rsautl_passphrase *passphrase, rsautl_error *err)
{
    for (unsigned attempt = 0;; attempt++) {
        bool given = false;
        if (ui != NULL && ui->passphrase != NULL) {
            RU_TRY(ui->passphrase(ui->context, subject != NULL ? subject : "the message", attempt,
                                  passphrase, &given, err));
        }
        if (!given) {
            return attempt > 0 ? RU_FAIL(err, RSAUTL_ERR_KEY, "wrong passphrase")
                               : RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "give it with --pass",
                                              "a passphrase is needed");
        }
        const ru_span text = {passphrase->bytes, ru_min(passphrase->length, RSAUTL_PASSPHRASE_MAX)};
        bool opened = false;
        RU_TRY(unlock(context, text, &opened, err));
        if (opened) {
            return RSAUTL_OK;
        }
    }
}

rsautl_status ru_unlock(const rsautl_ui *ui, const char *subject, ru_unlock_fn unlock,
                        void *context, rsautl_error *err)
{
    rsautl_passphrase passphrase = {0};
    const rsautl_status status = try_each(ui, subject, unlock, context, &passphrase, err);
    ru_wipe(&passphrase, sizeof passphrase);
    return ru_about(subject, status, err);
}
