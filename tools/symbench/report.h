/*
 * The results as text. Labels are the program's own words and numbers, so they need no quoting
 * in any format; the machine's name and the notes can hold anything.
 */
#ifndef SYMBENCH_REPORT_H
#define SYMBENCH_REPORT_H

#include "symbench/summary.h"

typedef struct bench_text {
    char text[192];
} bench_text;

/* At least `digits` significant digits and no exponent. Empty for NaN. */
bench_text bench_number_text(double value, int digits);

/* One of a line's extras, likewise. */
bench_text bench_extra_text(const bench_line *line, size_t index, int digits);

/* The labels that are not empty, apart from the columns in `hidden`. */
bench_text bench_labels_text(const bench *b, const bench_labels *labels, bench_columns hidden);

/* The labels that all of a job's rows have. */
bench_text bench_job_name(const bench *b, const bench_job *job);

/* The value in the first line "NAME: VALUE" of a file in /proc. Empty if there is none. */
bench_text bench_proc_field(const char *path, const char *name);

/* The processor's model and the number of CPUs at hand, in printable ASCII. */
bench_text bench_machine_name(void);

/* The greatest median, plus `deviations` times its deviation, among the lines in `unit`. */
double bench_greatest(const bench_summary *summary, bench_unit unit, double deviations);

void bench_print_table(const bench *b, const bench_summary *summary, FILE *out);
void bench_print_csv(const bench *b, const bench_summary *summary, FILE *out);
void bench_print_json(const bench *b, const bench_summary *summary, FILE *out);
void bench_print_bars(const bench *b, const bench_summary *summary, FILE *out);

/* With --raw these write its header, and one sample. Each line is in the file when they return. */
RSAUTL_MUST_CHECK rsautl_status bench_raw_begin(const bench *b, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status bench_raw_put(const bench *b, const bench_job *job, size_t row,
                                              uint64_t nanoseconds, double value,
                                              rsautl_error *err);

#endif
