#include "symbench/advice.h"

#include <stdlib.h>

#include "common/json.h"
#include "common/message.h"
#include "common/progress.h"
#include "compress/compress.h"
#include "symbench/verdict.h"

#define LEVELS_MAX (1 + RSAUTL_ZSTD_LEVEL_MAX + RU_DEFLATE_LEVEL_MAX)
/* The characters that mean nothing to a shell. */
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"

/* Such as "0.42 s" and "3 min 05 s". */
static bench_text seconds_text(double seconds)
{
    bench_text out;
    if (seconds < 10) {
        snprintf(out.text, sizeof out.text, "%.16s s", bench_number_text(seconds, 2).text);
    } else {
        snprintf(out.text, sizeof out.text, "%s", cli_duration_text(seconds).text);
    }
    return out;
}

static bench_text level_name(const bench_level_job *job)
{
    const bench_text option = bench_level_option(&job->recipe);
    return option.text[0] != '\0' ? option : (bench_text){"no compression"};
}

static void explain(bench *b, const bench_level_job *choice, const bench_level_job *fastest,
                    const bench_level_job *simplest)
{
    const bench_backup *backup = choice->backup;
    const double seconds = bench_finish(choice, 0, 0).median;
    bench_note(b, "Over a link of %s/s, the best choice is %s.",
               cli_bytes_text((double)backup->link).text, level_name(choice).text);
    if (fastest != choice) {
        bench_note(b, "The lead of %s is within the noise, so the smaller or simpler one wins.",
                   level_name(fastest).text);
    }
    bench_note(b, "The backup has %s and takes %s, and its restore takes %s.",
               cli_bytes_text(choice->ratio * (double)backup->bytes).text,
               seconds_text(seconds).text, seconds_text(bench_finish(choice, 1, 0).median).text);
    if (simplest != choice) {
        bench_note(b, "With %s it would take %s.", level_name(simplest).text,
                   seconds_text(bench_finish(simplest, 0, 0).median).text);
    }
    if (seconds > BENCH_LEAD_MIN * bench_sending_seconds(choice)) {
        bench_note(b, "The limit is the processor, on %zu thread%s.", b->threads,
                   b->threads == 1 ? "" : "s");
    } else {
        bench_note(b, "The limit is the link.");
    }
}

rsautl_status bench_advise_level(bench *b, bench_level_job **choice, rsautl_error *err)
{
    bench_level_job *jobs[LEVELS_MAX];
    bench_candidate candidates[LEVELS_MAX];
    size_t count = 0;
    for (size_t i = 0; i < b->job_count; i++) {
        bench_level_job *job = bench_as_level(b->jobs[i]);
        if (job != NULL) {
            jobs[count] = job;
            candidates[count++] = (bench_candidate){job->ratio, bench_finish(job, 0, 0)};
        }
    }
    if (count == 0) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "no backup could be timed");
    }
    *choice = jobs[bench_verdict(candidates, count)];
    explain(b, *choice, jobs[bench_fastest(candidates, count)], jobs[0]);
    return RSAUTL_OK;
}

static bool is_printable(const char *text)
{
    const uint8_t *next = (const uint8_t *)text;
    for (size_t length; (length = cli_printable_length(next)) > 0;) {
        next += length;
    }
    return *next == 0;
}

/*
 * Writes the path as one word for any POSIX shell, in printable characters. The shell drops the
 * line breaks at the end of printf's output. A folder avoids that with a slash, and a file needs
 * $'...', which older versions of dash lack.
 */
static void put_quoted(FILE *out, const char *path, bool is_file)
{
    fputs(path[0] == '-' ? "./" : "", out);
    if (path[strspn(path, PLAIN)] == '\0') {
        fputs(path, out);
    } else if (is_printable(path)) {
        fputc('\'', out);
        for (; *path != '\0'; path++) {
            *path == '\'' ? fputs("'\\''", out) : fputc(*path, out);
        }
        fputc('\'', out);
    } else {
        const bool needs_dollar = is_file && path[strlen(path) - 1] == '\n';
        fputs(needs_dollar ? "$'" : "\"$(printf '", out);
        for (; *path != '\0'; path++) {
            const bool is_plain = *path != '-' && strchr(PLAIN, *path) != NULL;
            fprintf(out, is_plain ? "%c" : "\\%03o", (unsigned char)*path);
        }
        fputs(needs_dollar ? "'" : is_file ? "')\"" : "/')\"", out);
    }
}

void bench_advise_commands(bench *b, const bench_level_job *choice, const char *cipher)
{
    const bench_backup *backup = choice->backup;
    const bool has_zstd = choice->recipe.zstd != 0;
    char file[32];
    snprintf(file, sizeof file, "backup%s%s.gpg", backup->is_file ? "" : ".tar",
             has_zstd ? ".zst" : "");
    char threads[32] = "";
    if (b->threads != rsautl_cpu_count()) {
        snprintf(threads, sizeof threads, " -j %zu", b->threads);
    }
    bench_text options = bench_level_option(&choice->recipe);
    if (cipher != NULL) {
        bench_append(options.text, sizeof options.text, "%s--cipher %s",
                     options.text[0] != '\0' ? " " : "", cipher);
    }
    cli_memory_text path;
    cli_memory_text_open(&path);
    put_quoted(path.stream, backup->path != NULL ? backup->path : "FOLDER", backup->is_file);
    cli_memory_text_close(&path);

    bench_note(b, "To back up, and to restore:");
    bench_note(b, "  rsaencmt -k public.pem%s%s%s -o %s %s %s%s", threads,
               options.text[0] != '\0' ? " " : "", options.text, file,
               backup->is_file ? "-i" : "-- tar -C", path.text, backup->is_file ? "" : " -c .");
    bench_note(b, "  rsadecmt -k private.pem%s%s -i %s %s", threads, has_zstd ? " --zstd" : "",
               file,
               backup->is_file ? "-o restored" : "--to 'mkdir -p restored && tar -C restored -x'");
    free(path.text);
}
