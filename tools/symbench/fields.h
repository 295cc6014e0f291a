/* A line as named fields, in the order that the table, CSV and JSON share. */
#ifndef SYMBENCH_FIELDS_H
#define SYMBENCH_FIELDS_H

#include "symbench/report.h"

#define BENCH_FIELDS_MAX (BENCH_LABELS_MAX + BENCH_EXTRAS_MAX + 6)

typedef struct bench_fields {
    size_t count;
    size_t label_count; /* these come first */
    size_t unit_index;  /* and `runs` is the next */
    const char *names[BENCH_FIELDS_MAX];
    bench_text values[BENCH_FIELDS_MAX];
} bench_fields;

/* The names are the same for every line, a zeroed one included. */
bench_fields bench_fields_of(const bench *b, const bench_summary *summary, const bench_line *line,
                             int digits);

#endif
