/* The progress bar. It shows after a second, if standard error is a terminal and without -s. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "common/base.h"
#include "rsautl/stream.h"

/* For the main thread. The next message, or the end of the program, removes the bar. */
typedef struct cli_progress {
    const char *unit;  /* such as "primes", or NULL for bytes */
    uint64_t total;    /* or RSAUTL_LENGTH_UNKNOWN */
    double started;    /* in seconds on the monotonic clock */
    double next_frame; /* in seconds since the start */
    bool visible;
} cli_progress;

void cli_progress_start(cli_progress *progress, const char *unit, uint64_t total);

/* Cheap enough to call for every block. */
void cli_progress_update(cli_progress *progress, uint64_t done);

/* Starts a bar that follows what is consumed of `source`. It must outlive the reading. */
void cli_progress_watch(cli_progress *progress, rsautl_source *source);

/* The time since the start. */
double cli_progress_seconds(const cli_progress *progress);

/* From now on SIGUSR1 prints how many bytes the latest bar has counted, as dd does. */
void cli_progress_on_signal(void);

/* Text that is put together without stdio, so that a signal handler can do it. Start from {0}. */
typedef struct cli_line {
    char text[256];
    size_t length;
} cli_line;

void cli_line_add(cli_line *line, const char *text);
void cli_line_add_number(cli_line *line, uint64_t number);

typedef struct cli_text {
    char text[32];
} cli_text;

/* Such as "999 B" and "1.23 GB", in powers of 1000. */
cli_text cli_bytes_text(double bytes);

/* Such as "7 s", "3 min 05 s" and "26 h 10 min". */
cli_text cli_duration_text(double seconds);

#endif
