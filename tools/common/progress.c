#include "common/progress.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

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

void cli_progress_start(cli_progress *progress, const char *unit, uint64_t total)
{
    *progress = (cli_progress){unit, total, now(), 1, !cli_volume.silent && isatty(STDERR_FILENO)};
}

void cli_progress_update(cli_progress *progress, uint64_t done)
{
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
