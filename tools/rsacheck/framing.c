/* What a file shows without a key and without a recovery file. */
#include <stdlib.h>

#include "common/formats.h"
#include "common/json.h"
#include "common/message.h"
#include "common/progress.h"
#include "rsacheck.h"
#include "rsautl/inspect.h"

static rsautl_status inspect(examination *file, rsautl_inspection how, const rsautl_ui *ui,
                             rsautl_summary *summary, rsautl_error *err)
{
    rsautl_source *in = NULL;
    cli_progress progress;
    RSAUTL_TRY(open_examined(file, &in, err));
    cli_progress_watch(&progress, in);
    const rsautl_status status = rsautl_inspect(in, how, ui, summary, err);
    file->format = summary->format;
    file->found.length = rsautl_source_position(in);
    rsautl_source_free(in);
    return status;
}

static void warn_of_file(void *context, const char *subject, const char *message)
{
    cli_warn(subject != NULL ? subject : ((const examination *)context)->name, "%s", message);
}

rsautl_status check_framing(examination *file, rsautl_error *err)
{
    const rsautl_ui ui = {
        .warn = warn_of_file, .recipient = cli_warnings.recipient, .context = file};
    rsautl_summary summary = {0};
    rsautl_status status = inspect(file, RSAUTL_INSPECT_ALL, &ui, &summary, err);
    if (status == RSAUTL_ERR_SYSTEM && strstr(err->message, strerror(EIO)) != NULL) {
        status = err->status = RSAUTL_ERR_DATA;
    }
    if (status == RSAUTL_ERR_DATA) {
        file->outcome = OUTCOME_DAMAGED;
    }
    RSAUTL_TRY(status);
    file->outcome = OUTCOME_UNPROTECTED;
    cli_warn(file->name, "has no recovery file, so only its framing was checked; rsacheck --create "
                         "makes one");
    return RSAUTL_OK;
}

void note_format(examination *file)
{
    const rsautl_ui ui = {.recipient = cli_warnings.recipient};
    const rsautl_format shown =
        file->path != NULL ? cli_peek_format(file->path, &ui) : RSAUTL_FORMAT_AUTO;
    file->format = shown != RSAUTL_FORMAT_AUTO ? shown : file->format;
}

static void print_field(const char *label, const char *text, const char *addition)
{
    printf("%-11s", label);
    cli_put_escaped(stdout, text);
    printf("%s\n", addition);
}

static rsautl_status print_recovery(const examination *file, rsautl_error *err)
{
    if (file->recovery_path == NULL) {
        print_field("recovery:", "none", "");
        return RSAUTL_OK;
    }
    rsautl_recovery *pair = NULL;
    const rsautl_status status = rsautl_recovery_open(file->path, file->recovery_path, &pair, err);
    char state[sizeof ", which " + sizeof err->message];
    if (status == RSAUTL_ERR_DATA) {
        snprintf(state, sizeof state, ", which %s", err->message);
    } else if (status != RSAUTL_OK) {
        return status;
    } else if (rsautl_recovery_belongs(pair)) {
        snprintf(state, sizeof state, ", %u%%", rsautl_recovery_percent(pair));
    } else {
        snprintf(state, sizeof state, ", which belongs to another file");
    }
    rsautl_recovery_free(pair);
    print_field("recovery:", file->recovery_path, state);
    return RSAUTL_OK;
}

static void list_recipient(void *context, const char *description)
{
    FILE *lines = context;
    cli_warnings.recipient(NULL, description);
    fprintf(lines, "%-11s", "recipient:");
    cli_put_escaped(lines, description);
    fputc('\n', lines);
}

rsautl_status print_info(examination *file, rsautl_error *err)
{
    static bool has_printed;
    /* A file names its recipients before its mode, so their lines have to wait. */
    cli_memory_text recipients;
    cli_memory_text_open(&recipients);
    const rsautl_ui ui = {.recipient = list_recipient, .context = recipients.stream};
    rsautl_summary summary = {0};
    const rsautl_status status = inspect(file, RSAUTL_INSPECT_START, &ui, &summary, err);
    cli_memory_text_close(&recipients);
    if (status == RSAUTL_OK) {
        fputs(has_printed ? "\n" : "", stdout);
        has_printed = true;
        print_field("file:", file->name, "");
        print_field("format:", rsautl_format_describe(summary.format)->name,
                    summary.format == RSAUTL_FORMAT_RSA1 ? ", or any other random bytes" : "");
        print_field("mode:", summary.method, "");
        fputs(recipients.text, stdout);
    }
    free(recipients.text);
    RSAUTL_TRY(status);
    RSAUTL_TRY(print_recovery(file, err));
    file->outcome = OUTCOME_DESCRIBED;
    return RSAUTL_OK;
}
