/* A plot of size against time, with a labelled point for each way to make a backup. */
#ifndef SYMBENCH_SCATTER_H
#define SYMBENCH_SCATTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define BENCH_POINTS_MAX 40

typedef struct bench_point {
    char label[64];
    double seconds; /* above 0 */
    double size;    /* above 0, in any unit */
    bool is_marked; /* it stands out by its colour and its bold label */
} bench_point;

typedef struct bench_scatter {
    const char *title;
    const char *subtitle;
    const char *time_axis;
    const char *size_axis;
    bench_point points[BENCH_POINTS_MAX]; /* earlier ones get the better places for their labels */
    size_t count;
} bench_scatter;

/* Writes it as SVG. Time is on a logarithmic scale. */
void bench_print_scatter(const bench_scatter *scatter, FILE *out);

#endif
