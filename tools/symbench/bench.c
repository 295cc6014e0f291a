#include "symbench/bench.h"

#include <stdarg.h>
#include <stdlib.h>

#include "common/compute.h"
#include "common/json.h"

const char *const bench_directions[] = {"encrypt", "decrypt", NULL};

const char *bench_unit_name(bench_unit unit)
{
    return unit == BENCH_SECONDS ? "s" : "MB/s";
}

size_t bench_count_names(const char *const names[])
{
    size_t count = 0;
    while (names[count] != NULL) {
        count++;
    }
    return count;
}

/* Stores the items of a list from column `first` on, and returns the column after them. */
static size_t put_labels(bench_labels *labels, size_t first, const char *list)
{
    size_t column = first;
    for (bool more = true; more && column < BENCH_LABELS_MAX; column++) {
        const size_t length = strcspn(list, ",");
        snprintf(labels->text[column], BENCH_LABEL_SIZE, "%.*s", (int)length, list);
        more = list[length] == ',';
        list += length + 1;
    }
    return column;
}

static void name_rows(bench_job *job, const char *list)
{
    job->row_count = job->variants != NULL ? bench_count_names(job->variants) : 1;
    for (size_t i = 0; i < job->row_count; i++) {
        const size_t next = put_labels(&job->rows[i].labels, 0, list);
        if (job->variants != NULL) {
            put_labels(&job->rows[i].labels, next, job->variants[i]);
        }
    }
}

rsautl_status bench_add(bench *b, const bench_job *job, size_t size, rsautl_error *err,
                        const char *format, ...)
{
    const size_t threads = job->threads != 0 ? job->threads : b->threads;
    if (b->pools[threads] == NULL) {
        RU_TRY(cli_pool_new(threads, &b->pools[threads], err));
    }
    bench_job **jobs = realloc(b->jobs, (b->job_count + 1) * sizeof(bench_job *));
    if (jobs == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    b->jobs = jobs;
    bench_job *added = malloc(size);
    if (added == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    b->jobs[b->job_count++] = memcpy(added, job, size);
    added->threads = threads;
    added->pool = b->pools[threads];

    char list[BENCH_LABELS_MAX * BENCH_LABEL_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(list, sizeof list, format, arguments);
    va_end(arguments);
    name_rows(added, list);
    return RSAUTL_OK;
}

/* An insertion sort, which keeps jobs of equal rank in their order. */
void bench_rank_jobs(bench *b, double (*rank)(const bench_job *job))
{
    for (size_t i = 1; i < b->job_count; i++) {
        bench_job *job = b->jobs[i];
        size_t at = i;
        for (; at > 0 && rank(job) < rank(b->jobs[at - 1]); at--) {
            b->jobs[at] = b->jobs[at - 1];
        }
        b->jobs[at] = job;
    }
}

void bench_note(bench *b, const char *format, ...)
{
    if (b->note_count < BENCH_NOTES_MAX) {
        cli_memory_text note;
        cli_memory_text_open(&note);
        va_list arguments;
        va_start(arguments, format);
        vfprintf(note.stream, format, arguments);
        va_end(arguments);
        cli_memory_text_close(&note);
        b->notes[b->note_count++] = note.text;
    }
}

void bench_append(char *text, size_t size, const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

void bench_clear(bench *b)
{
    if (b->suite->clear != NULL) {
        b->suite->clear();
    }
    for (size_t i = 0; i < b->job_count; i++) {
        for (size_t row = 0; row < b->jobs[i]->row_count; row++) {
            ru_buffer_free(&b->jobs[i]->rows[row].samples);
        }
        free(b->jobs[i]);
    }
    free(b->jobs);
    for (size_t i = 0; i < b->note_count; i++) {
        free(b->notes[i]);
    }
    for (size_t i = 0; i < RU_COUNT(b->pools); i++) {
        rsautl_pool_free(b->pools[i]);
    }
    ru_buffer_free(&b->plain);
    ru_buffer_free(&b->sealed);
    ru_buffer_free(&b->opened);
}
