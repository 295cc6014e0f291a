/*
 * Draws symbench's plot of size against time, for bench/backup.sh. Each line of standard input is a
 * point: its seconds, its size, 1 if it is to stand out or else 0, and its label.
 *
 * usage: scatter TITLE SUBTITLE TIME-AXIS SIZE-AXIS <POINTS >PLOT.svg
 */
#include <stdlib.h>
#include <string.h>

#include "symbench/scatter.h"

int main(int argc, char **argv)
{
    if (argc != 5) {
        return 2;
    }
    bench_scatter scatter = {
        .title = argv[1], .subtitle = argv[2], .time_axis = argv[3], .size_axis = argv[4]};
    for (char line[256]; fgets(line, sizeof line, stdin) != NULL; scatter.count++) {
        char *next = line;
        bench_point point = {.seconds = strtod(next, &next)};
        point.size = strtod(next, &next);
        point.is_marked = strtol(next, &next, 10) != 0;
        next += strspn(next, " ");
        snprintf(point.label, sizeof point.label, "%.*s", (int)strcspn(next, "\n"), next);
        if (scatter.count == BENCH_POINTS_MAX || !(point.seconds > 0 && point.size > 0)) {
            return 2;
        }
        scatter.points[scatter.count] = point;
    }
    bench_print_scatter(&scatter, stdout);
    return fflush(stdout) != 0;
}
