#include "common/progress.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "common/blocking.h"
#include "common/message.h"

#define FRAME_SECONDS 0.2
#define BAR "===================="

cli_text cli_bytes_text(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < CLI_COUNT(units); unit++) {
        bytes /= 1000;
    }
    const int decimals = unit == 0 || bytes >= 99.95 ? 0 : bytes >= 9.995 ? 1 : 2;
    cli_text out;
    snprintf(out.text, sizeof out.text, "%.*f %s", decimals, bytes, units[unit]);
    return out;
}

cli_text cli_duration_text(double seconds)
{
    const unsigned whole = seconds < 1e9 ? (unsigned)(seconds + 0.5) : 1000000000U;
    cli_text out;
    if (whole < 60) {
        snprintf(out.text, sizeof out.text, "%u s", whole);
    } else if (whole < 3600) {
        snprintf(out.text, sizeof out.text, "%u min %02u s", whole / 60, whole % 60);
    } else {
        snprintf(out.text, sizeof out.text, "%u h %02u min", whole / 3600, whole / 60 % 60);
    }
    return out;
}

static void draw(const cli_progress *progress, uint64_t done)
{
    const double seconds = cli_progress_seconds(progress);
    const double rate = (double)done / seconds;
    char amount[96];
    if (progress->unit == NULL) {
        snprintf(amount, sizeof amount, "%s  %s/s", cli_bytes_text((double)done).text,
                 cli_bytes_text(rate).text);
    } else {
        snprintf(amount, sizeof amount, "%" PRIu64 " %s  %.*f/s", done, progress->unit,
                 rate < 100 ? 2 : 0, rate);
    }
    char line[160];
    if (progress->total == RSAUTL_LENGTH_UNKNOWN || done == 0 || done > progress->total) {
        snprintf(line, sizeof line, "%s  %s", amount, cli_duration_text(seconds).text);
    } else {
        const int width = sizeof BAR - 1;
        const double part = (double)done / (double)progress->total;
        snprintf(line, sizeof line, "[%-*.*s] %3d%%  %s  %s left", width, (int)(part * width), BAR,
                 (int)(part * 100), amount,
                 cli_duration_text((double)(progress->total - done) / rate).text);
    }
    cli_status_show(line);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void cli_line_add(cli_line *line, const char *text)
{
    for (; *text != '\0' && line->length < sizeof line->text; text++) {
        line->text[line->length++] = *text;
    }
}

void cli_line_add_number(cli_line *line, uint64_t number)
{
    char digits[21] = "";
    size_t start = sizeof digits - 1;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    cli_line_add(line, digits + start);
}

/* The handler itself prints, because the main thread may wait for a producer for hours. */
static _Atomic uint64_t signal_bytes;
static double signal_start;

static void print_progress(int number)
{
    (void)number;
    const int saved = errno;
    const uint64_t bytes = signal_bytes;
    const double seconds = now() - signal_start;
    const uint64_t tenths = (uint64_t)(seconds * 10);
    cli_line line = {0};
    cli_line_add(&line, cli_program_name);
    cli_line_add(&line, ": ");
    cli_line_add_number(&line, bytes);
    cli_line_add(&line, " bytes read in ");
    cli_line_add_number(&line, tenths / 10);
    cli_line_add(&line, ".");
    cli_line_add_number(&line, tenths % 10);
    cli_line_add(&line, " s, ");
    cli_line_add_number(&line, seconds > 0 ? (uint64_t)((double)bytes / seconds / 1e6) : 0);
    cli_line_add(&line, " MB/s\n");
    cli_write_all(STDERR_FILENO, line.text, line.length);
    errno = saved;
}

void cli_progress_on_signal(void)
{
    signal_start = now();
    struct sigaction action = {.sa_handler = print_progress, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
}

void cli_progress_start(cli_progress *progress, const char *unit, uint64_t total)
{
    *progress = (cli_progress){unit, total, now(), 1, !cli_volume.silent && isatty(STDERR_FILENO)};
}

void cli_progress_update(cli_progress *progress, uint64_t done)
{
    atomic_store_explicit(&signal_bytes, done, memory_order_relaxed);
    if (progress->visible && cli_progress_seconds(progress) >= progress->next_frame) {
        progress->next_frame = cli_progress_seconds(progress) + FRAME_SECONDS;
        draw(progress, done);
    }
}

static void observe(void *context, uint64_t position)
{
    cli_progress_update(context, position);
}

void cli_progress_watch(cli_progress *progress, rsautl_source *source)
{
    const uint64_t left = rsautl_source_length(source);
    cli_progress_start(progress, NULL,
                       left == RSAUTL_LENGTH_UNKNOWN ? left
                                                     : rsautl_source_position(source) + left);
    rsautl_source_observe(source, observe, progress);
}

double cli_progress_seconds(const cli_progress *progress)
{
    return now() - progress->started;
}
