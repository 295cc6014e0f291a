/*
 * What the plots share. Each is self-contained and has a white ground of its own, so that it reads
 * the same on a dark page. Lengths are in pixels.
 */
#ifndef SYMBENCH_SVG_H
#define SYMBENCH_SVG_H

#include <stdio.h>

#define BENCH_SVG_MARGIN 20
/* The height of the title and of the line below it. */
#define BENCH_SVG_HEADING 72

/* Blue and orange, which colour-blind readers can tell apart. */
extern const char *const bench_svg_colours[2];

void bench_svg_begin(FILE *out, int width, int height, const char *title, const char *subtitle);

/* A byte of the text that is not printable ASCII shows as "?". The attributes are not escaped. */
void bench_svg_text(FILE *out, double x, double y, const char *attributes, const char *text);

void bench_svg_end(FILE *out);

#endif
