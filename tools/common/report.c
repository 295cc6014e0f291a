#include "common/report.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "common/blocking.h"
#include "common/files.h"
#include "common/formats.h"
#include "common/guard.h"
#include "common/json.h"
#include "common/message.h"
#include "common/progress.h"
#include "common/recovery.h"

const cli_option cli_report_options[] = {
    {0, "report", "FILE", cli_set_text, 0, "write the outcome there as JSON, also on failure"},
    {0}};

static struct {
    const char *path; /* NULL while no report is due */
    cli_progress clock;
    /* What the signal handler needs. */
    char final_path[PATH_MAX];
    char draft_path[PATH_MAX + 32];
    cli_cleanup cleanup;
} report;

typedef struct search {
    const char *path;
    bool is_taken; /* another argument names the same file, or the one that it protects */
} search;

static void find_path(void *context, const char *name, const char *text)
{
    search *self = context;
    if (name != NULL && strcmp(name, "report") == 0 && self->path == NULL && text[0] != '\0') {
        self->path = strcmp(text, "-") == 0 ? "/dev/stdout" : text;
    }
}

static void find_other_use(void *context, const char *name, const char *text)
{
    search *self = context;
    static const char prefix[] = "file:"; /* of a passphrase */
    if (name != NULL && strcmp(name, "report") == 0) {
        return;
    }
    cli_recovery_name beside;
    self->is_taken |= cli_same_file(self->path, text) ||
                      cli_same_file(self->path, cli_recovery_beside(text, &beside)) ||
                      (strncmp(text, prefix, strlen(prefix)) == 0 &&
                       cli_same_file(self->path, text + strlen(prefix)));
}

/* A signal handler cannot use the library's outputs, and it knows nothing but the exit status. */
static void report_death(void *unused)
{
    (void)unused;
    const int status = cli_fatal_status();
    cli_line line = {0};
    cli_line_add(&line, "{\"status\": ");
    cli_line_add_number(&line, (uint64_t)status);
    cli_line_add(&line, status > 128 ? ", \"error\": \"ended by a signal\""
                                     : ", \"error\": \"out of memory\"");
    cli_line_add(&line, ", \"warnings\": [], \"format\": null, \"plain_bytes\": null, "
                        "\"encrypted_bytes\": null, \"seconds\": ");
    cli_line_add_number(&line, (uint64_t)cli_progress_seconds(&report.clock));
    cli_line_add(&line, ", \"recipients\": []}\n");
    const int fd = open(report.draft_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0) {
        const bool is_whole = cli_write_all(fd, line.text, line.length) == line.length;
        if (close(fd) != 0 || !is_whole || rename(report.draft_path, report.final_path) != 0) {
            unlink(report.draft_path);
        }
    }
}

static rsautl_status refuse(const char *path, const char *reason, rsautl_error *err)
{
    rsautl_error_set(err, RSAUTL_ERR_USAGE, "give the report a file of its own", "%s", reason);
    return rsautl_about(path, RSAUTL_ERR_USAGE, err);
}

/* Tries whether a regular file can be made there, and prepares for a signal. */
static rsautl_status prepare_file(const char *path, rsautl_error *err)
{
    /* In "--report *.gpg" the report's name is forgotten, and the first backup takes its place. */
    if (cli_peek_format(path, NULL) != RSAUTL_FORMAT_AUTO) {
        return refuse(path, "is an encrypted file, which the report would replace", err);
    }
    cli_output trial;
    const rsautl_status status = cli_output_open(path, 0, &trial, err);
    cli_output_close(&trial);
    RSAUTL_TRY(status);
    if (realpath(path, report.final_path) == NULL) {
        snprintf(report.final_path, sizeof report.final_path, "%s", path);
    }
    snprintf(report.draft_path, sizeof report.draft_path, "%s.%ld.tmp", report.final_path,
             (long)getpid());
    cli_cleanup_add(&report.cleanup, report_death, NULL);
    return RSAUTL_OK;
}

rsautl_status cli_report_start(const cli_syntax *syntax, int argc, char **argv, rsautl_error *err)
{
    search found = {0};
    cli_progress_start(&report.clock, NULL, 0);
    cli_scan(syntax, argc, argv, find_path, &found);
    if (found.path == NULL) {
        return RSAUTL_OK;
    }
    cli_scan(syntax, argc, argv, find_other_use, &found);
    if (found.is_taken || cli_same_file(found.path, "/dev/stdin")) {
        return refuse(found.path, "the report would replace a file that this run uses", err);
    }
    if (!cli_is_written_through(found.path)) {
        RSAUTL_TRY(prepare_file(found.path, err));
    }
    report.path = found.path;
    return cli_guard_path(found.path, CLI_ROLE_REPORT, err);
}

static const char *format_name(const rsautl_summary *summary)
{
    const rsautl_format_info *info = rsautl_format_describe(summary->format);
    return info != NULL ? info->name : NULL;
}

/* As RFC 3339 has it, in UTC. */
static cli_text time_text(int64_t seconds)
{
    cli_text out = {""};
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)seconds}, &parts) != NULL) {
        strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    }
    return out;
}

static void write_list(FILE *json, const char *name, const cli_log *log)
{
    fprintf(json, ", \"%s\": [", name);
    for (size_t i = 0; i < log->count; i++) {
        fputs(i > 0 ? ", " : "", json);
        cli_json_string(json, log->lines[i]);
    }
    fputc(']', json);
}

static void write_object(FILE *json, const cli_facts *facts, rsautl_status status,
                         const rsautl_error *err)
{
    char error[sizeof err->subject + sizeof ": " + sizeof err->message];
    snprintf(error, sizeof error, "%s%s%s", err->subject, err->subject[0] != '\0' ? ": " : "",
             err->message);
    fprintf(json, "{\"status\": %d", (int)status);
    cli_json_member(json, "error", status != RSAUTL_OK ? error : NULL);
    write_list(json, "warnings", &cli_warning_log);
    cli_json_member(json, "format", format_name(&facts->summary));
    fprintf(json,
            ", \"plain_bytes\": %" PRIu64 ", \"encrypted_bytes\": %" PRIu64 ", \"seconds\": %.3f",
            facts->plain_bytes, facts->encrypted_bytes, cli_progress_seconds(&report.clock));
    write_list(json, "recipients", &cli_recipient_log);
    if (facts->has_signer_fields) {
        const bool is_signed = status == RSAUTL_OK && facts->summary.signer[0] != '\0';
        const cli_text signed_at = time_text(facts->summary.signed_at);
        cli_json_member(json, "signer", is_signed ? facts->summary.signer : NULL);
        cli_json_member(json, "signed_at", is_signed ? signed_at.text : NULL);
    }
    if (facts->write_more != NULL) {
        facts->write_more(json, facts->context);
    }
    fputs("}\n", json);
}

static rsautl_status save(const char *text, size_t length, rsautl_error *err)
{
    rsautl_output *output = NULL;
    RSAUTL_TRY(rsautl_output_open(report.path, 0, &output, err));
    rsautl_status status = rsautl_sink_write(rsautl_output_sink(output), text, length, err);
    if (status == RSAUTL_OK) {
        status = rsautl_output_commit(output, err);
    }
    rsautl_output_free(output);
    return status;
}

rsautl_status cli_report_finish(const cli_facts *facts, rsautl_status status, rsautl_error *err)
{
    if (report.path == NULL) {
        return status;
    }
    if (status == RSAUTL_OK) {
        status = cli_stdout_flush(err);
    }
    cli_memory_text json;
    cli_memory_text_open(&json);
    write_object(json.stream, facts, status, err);
    cli_memory_text_close(&json);
    /* Only a regular file has a clean-up. Opening a FIFO may wait, and a signal must end that. */
    const bool is_file = report.cleanup.run != NULL;
    if (is_file) {
        cli_signals_hold();
    }
    rsautl_error failure = {0};
    const rsautl_status saved = save(json.text, json.length, &failure);
    if (is_file) {
        cli_cleanup_remove(&report.cleanup);
        cli_signals_release();
    }
    free(json.text);
    if (saved != RSAUTL_OK && status != RSAUTL_OK) {
        cli_print_error(&failure);
    } else if (saved != RSAUTL_OK) {
        *err = failure;
        rsautl_error_hint(err, "the work itself succeeded, and only the report is missing");
        return saved;
    }
    return status;
}

void cli_note_facts(const cli_facts *facts, const rsautl_pool *pool, double seconds)
{
    const rsautl_summary *summary = &facts->summary;
    if (format_name(summary) != NULL) {
        cli_note("format:   %s (%s)", format_name(summary), summary->method);
        cli_note("key:      %s", summary->key);
    }
    if (summary->signer[0] != '\0') {
        cli_note("signer:   %s, at %s", summary->signer, time_text(summary->signed_at).text);
    }
    cli_note("back end: %s", summary->backend == RSAUTL_BACKEND_AUTO
                                 ? "libgcrypt"
                                 : rsautl_backend_name(summary->backend));
    cli_note("threads:  %zu", rsautl_pool_threads(pool));
    cli_note("bytes:    %" PRIu64 " in %.3f s", facts->plain_bytes, seconds);
    cli_note("encrypted bytes: %" PRIu64, facts->encrypted_bytes);
    cli_note("rate:     %s/s",
             cli_bytes_text(seconds > 0 ? (double)facts->plain_bytes / seconds : 0).text);
}

void cli_note_recipients(void)
{
    for (size_t i = 0; i < cli_recipient_log.count; i++) {
        cli_note("recipient: %s", cli_recipient_log.lines[i]);
    }
}
