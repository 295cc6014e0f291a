/* --rotate over a list of files: each is tried, whatever became of the others. */
#include <stdlib.h>

#include "common/json.h"
#include "common/message.h"
#include "jobs.h"
#include "rotation.h"

static const struct {
    const char *name; /* in the report */
    const char *done;
    const char *planned;
} outcomes[] = {
    [OUTCOME_FAILED] = {"failed", "left as it is", "would be left as it is"},
    [OUTCOME_ROTATED] = {"rotated", "rotated", "would be rotated"},
    [OUTCOME_RECOVERY_RENEWED] = {"recovery renewed", "got a new recovery file",
                                  "would get a new recovery file"},
    [OUTCOME_CURRENT] = {"passed over", "passed over: it is on the new keys",
                         "would be passed over: it is on the new keys"},
    [OUTCOME_REPEATED] = {"passed over", "passed over: it was named before",
                          "would be passed over: it was named before"},
    [OUTCOME_RECOVERY_FILE] = {"passed over", "passed over: it is a recovery file",
                               "would be passed over: it is a recovery file"},
};

static int compare_numbers(uintmax_t a, uintmax_t b)
{
    return (a > b) - (a < b);
}

static int compare_inodes(const rotated_file *a, const rotated_file *b)
{
    const int order = compare_numbers(a->status.st_dev, b->status.st_dev);
    return order != 0 ? order : compare_numbers(a->status.st_ino, b->status.st_ino);
}

/* By inode, then by path, and then as on the command line. */
static int compare_files(const void *first, const void *second)
{
    const rotated_file *a = *(rotated_file *const *)first;
    const rotated_file *b = *(rotated_file *const *)second;
    int order = compare_inodes(a, b);
    order = order != 0 ? order : strcmp(a->path, b->path);
    return order != 0 ? order : (a > b) - (a < b);
}

/* Finds the names that lead to one path, and counts the hard links that no name leads to. */
static void find_shared_inodes(rotated_file **sorted, size_t count)
{
    qsort((void *)sorted, count, sizeof(rotated_file *), compare_files);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t named = 1;
        for (end = first + 1; end < count && compare_inodes(sorted[first], sorted[end]) == 0;
             end++) {
            sorted[end]->is_repeated = strcmp(sorted[end]->path, sorted[end - 1]->path) == 0;
            named += !sorted[end]->is_repeated;
        }
        const size_t links = sorted[first]->status.st_nlink;
        sorted[first]->links_left = links > named ? links - named : 0;
    }
}

static rsautl_status list_files(rotation *self, rsautl_error *err)
{
    const cli_operands *names = &self->session->operands;
    self->files = calloc(names->count, sizeof *self->files);
    rotated_file **existing = (rotated_file **)calloc(names->count, sizeof(rotated_file *));
    size_t existing_count = 0;
    for (; self->files != NULL && existing != NULL && self->count < names->count; self->count++) {
        rotated_file *file = &self->files[self->count];
        file->name = names->words[self->count];
        file->path = stat(file->name, &file->status) == 0 ? realpath(file->name, NULL) : NULL;
        file->path_errno = errno;
        if (file->path != NULL) {
            existing[existing_count++] = file;
        }
    }
    if (existing != NULL) {
        find_shared_inodes(existing, existing_count);
    }
    free((void *)existing);
    return self->count == names->count ? RSAUTL_OK : RU_FAIL_MEMORY(err);
}

static uint64_t size_of(const rotated_file *file)
{
    return S_ISREG(file->status.st_mode) && !file->is_repeated ? (uint64_t)file->status.st_size : 0;
}

/* The message starts with the file's name, also where a key or a recovery file is at fault. */
static void report_failure(rotated_file *file, rsautl_error *err)
{
    const rsautl_error cause = *err;
    const bool blames_other = cause.subject[0] != '\0' && strcmp(cause.subject, file->name) != 0 &&
                              (file->path == NULL || strcmp(cause.subject, file->path) != 0);
    rsautl_error_set(err, cause.status, "", "%s%s%s%s",
                     file->outcome == OUTCOME_ROTATED ? "is rotated, but " : "",
                     blames_other ? cause.subject : "", blames_other ? ": " : "", cause.message);
    rsautl_error_name(err, file->name);
    /* Salvage is for a restore, and would make a worse backup of this one. */
    if (strstr(cause.hint, "--salvage") == NULL) {
        rsautl_error_hint(err, "%s", cause.hint);
    }
    cli_recovery_name beside;
    if (cause.status == RSAUTL_ERR_DATA && err->hint[0] == '\0' &&
        cli_recovery_exists(cli_recovery_beside(file->name, &beside))) {
        rsautl_error_hint(err, "rsacheck --repair may mend it from %s", beside.path);
    }
    cli_print_error(err);
    file->error = strdup(err->message);
}

static void print_outcome(const rotation *self, const rotated_file *file)
{
    if (self->session->dry_run) {
        cli_status_clear();
        cli_put_escaped(stdout, file->name);
        printf(": %s\n", outcomes[file->outcome].planned);
        fflush(stdout);
    } else {
        cli_note("%s: %s", file->name, outcomes[file->outcome].done);
    }
    if (file->outcome == OUTCOME_ROTATED && file->links_left > 0) {
        cli_warn(file->name, "has %zu other hard link%s, where the old key still opens it",
                 file->links_left, file->links_left > 1 ? "s" : "");
    }
}

static rsautl_status rotate_all(rotation *self, rsautl_error *err)
{
    uint64_t total = 0;
    for (size_t i = 0; i < self->count; i++) {
        total += size_of(&self->files[i]);
    }
    cli_progress_start(&self->session->progress, NULL, total);
    rsautl_status first_failure = RSAUTL_OK;
    size_t failures = 0;
    for (size_t i = 0; i < self->count; i++) {
        rotated_file *file = &self->files[i];
        const uint64_t end = self->bytes_done + size_of(file);
        rsautl_error failure = {0};
        failure.status = rotate_file(self, file, &failure);
        if (failure.status != RSAUTL_OK) {
            first_failure = failures++ == 0 ? failure.status : first_failure;
            report_failure(file, &failure);
        }
        struct stat now;
        if (file->outcome == OUTCOME_ROTATED && !self->session->dry_run &&
            stat(file->path, &now) == 0) {
            self->bytes_written += (uint64_t)now.st_size;
        }
        print_outcome(self, file);
        self->bytes_done = end;
        cli_progress_update(&self->session->progress, end);
    }
    cli_note_recipients();
    return failures == 0 ? RSAUTL_OK
                         : RU_FAIL(err, first_failure, "%zu of %zu files %s", failures, self->count,
                                   self->session->dry_run ? "would fail" : "failed");
}

static void write_files(FILE *json, const void *context)
{
    const rotation *self = context;
    fprintf(json, ", \"dry_run\": %s, \"files\": [", self->session->dry_run ? "true" : "false");
    for (size_t i = 0; i < self->count; i++) {
        const rotated_file *file = &self->files[i];
        fputs(i > 0 ? ", {\"file\": " : "{\"file\": ", json);
        cli_json_string(json, file->name);
        cli_json_member(json, "result", outcomes[file->outcome].name);
        cli_json_member(json, "error", file->error);
        fputc('}', json);
    }
    fputc(']', json);
}

static rsautl_status work(rotation *self, rsautl_error *err)
{
    RU_TRY(session_start_threads(self->session, err));
    RU_TRY(rotation_load_keys(self, err));
    RU_TRY(list_files(self, err));
    return rotate_all(self, err);
}

rsautl_status rotate_files(session *run, rsautl_error *err)
{
    rotation self = {.session = run};
    rsautl_status status = work(&self, err);
    const cli_facts facts = {.summary.format = run->decrypting.summary.format,
                             .encrypted_bytes = self.bytes_written,
                             .write_more = write_files,
                             .context = &self};
    status = cli_report_finish(&facts, status, err);
    for (size_t i = 0; i < self.count; i++) {
        free(self.files[i].path);
        free(self.files[i].error);
    }
    free(self.files);
    ru_rotator_clear(&self.rotator);
    rsautl_keys_free(self.proof.keys);
    return status;
}
