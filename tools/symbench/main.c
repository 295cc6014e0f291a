/* symbench: which compression, cipher, key size and buffer are the fastest on this machine. */
#include <gpgme.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "common/compute.h"
#include "common/files.h"
#include "common/json.h"
#include "common/message.h"
#include "common/program.h"
#include "common/values.h"
#include "symbench/narrow.h"
#include "symbench/report.h"
#include "symbench/suites.h"

#define RUNS_MAX 1000000

typedef enum output_format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON
} output_format;

typedef struct invocation {
    bench b;
    size_t format; /* an output_format */
    const char *plot_name;
    bench_choice by;
    double median_max;
    double cv_max;
    bool sorted;
    cli_output plot;
    bench_summary summary;
} invocation;

static rsautl_status set_size(void *field, const char *text, rsautl_error *err)
{
    bench *b = field;
    return cli_parse_size(text, 1, b->suite->size_max, &b->size, err);
}

static rsautl_status set_runs(void *field, const char *text, rsautl_error *err)
{
    uint64_t runs = 0;
    RU_TRY(cli_parse_number(text, 1, RUNS_MAX, &runs, err));
    *(size_t *)field = (size_t)runs;
    return RSAUTL_OK;
}

static rsautl_status set_format(void *field, const char *text, rsautl_error *err)
{
    static const char *const names[] = {"table", "csv", "json"};
    return cli_parse_choice(text, names, RU_COUNT(names), field, err);
}

static rsautl_status set_limit(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_decimal(text, field, err);
}

static const cli_option size_options[] = {
    {0, "size", "BYTES", set_size, 0,
     "the data in each run, such as 256M (default: a\nsize that suits each case)"},
    {0}};

static const cli_option run_options[] = {
    {0, "runs", "N", set_runs, offsetof(bench, runs), "measure each case N times"}, {0}};

static const cli_option output_options[] = {
    {0, "format", "NAME", set_format, offsetof(invocation, format), "table (default), csv or json"},
    {0, "raw", "FILE", cli_set_text, offsetof(invocation, b.raw_name),
     "write each run to a CSV file as soon as it ends"},
    {0, "plot", "FILE", cli_set_text, offsetof(invocation, plot_name), "draw the results as SVG"},
    {0, "by", "COLUMNS", bench_set_choice, offsetof(invocation, by),
     "pool the cases that agree in these columns"},
    {0, "sort", NULL, cli_set_flag, offsetof(invocation, sorted), "put the fastest first"},
    {0, "max-median", "X", set_limit, offsetof(invocation, median_max),
     "leave out lines whose median is above X"},
    {0, "max-cv", "PERCENT", set_limit, offsetof(invocation, cv_max),
     "leave out lines that vary by more than this"},
    {0}};

static rsautl_status parse(invocation *self, int argc, char **argv, rsautl_error *err)
{
    static const char *const names[] = {"backup", "ciphers", "gpg",   "io",
                                        "keygen", "rsa",     "primes"};
    static const bench_suite *(*const suites[])(void) = {
        bench_backup_suite, bench_ciphers_suite, bench_gpg_suite,   bench_io_suite,
        bench_keygen_suite, bench_rsa_suite,     bench_primes_suite};
    const int named = argc > 1 && argv[1][0] != '-';
    size_t index = 0;
    if (named) {
        RU_TRY(cli_parse_choice(argv[1], names, RU_COUNT(names), &index, err));
    }
    bench *b = &self->b;
    const bench_suite *suite = b->suite = named ? suites[index]() : bench_answer_suite();
    self->by.names = suite->labels;
    const cli_group groups[] = {
        {"Cases", suite->options, suite->options_target},
        {"Measuring", run_options, b},
        {NULL, suite->size_max != 0 ? size_options : (cli_option[]){{0}}, b},
        {NULL, cli_jobs_options, &b->threads},
        {"Output", output_options, self},
        {0}};
    const cli_syntax syntax = {
        .usage = suite->usage,
        .groups = groups,
        .examples = suite->examples,
        .stray_hint = suite->operand != NULL ? "give one folder or file"
                                             : "a suite comes first, and only options follow it",
        .input = suite->operand};
    RU_TRY(cli_parse(&syntax, argc - named, argv + named, NULL, err));
    b->threads = b->threads != 0 ? b->threads : rsautl_cpu_count();
    if (b->raw_name != NULL && self->plot_name != NULL &&
        strcmp(b->raw_name, self->plot_name) == 0) {
        return CLI_FAIL_USAGE(err, "--raw and --plot name the same file");
    }
    return RSAUTL_OK;
}

static bool is_standard_output(const char *name)
{
    return name != NULL && cli_is_standard(name);
}

/* Before the measuring, so that a bad name costs no time. */
static rsautl_status open_files(invocation *self, rsautl_error *err)
{
    bench *b = &self->b;
    if (self->plot_name != NULL) {
        RU_TRY(cli_output_open(self->plot_name, 0, &self->plot, err));
    }
    if (b->raw_name != NULL) {
        RU_TRY(cli_output_check(b->raw_name, 0, err));
        b->raw = is_standard_output(b->raw_name) ? stdout : fopen(b->raw_name, "we");
        if (b->raw == NULL) {
            return RU_FAIL_ERRNO(err, b->raw_name, "cannot create");
        }
    }
    return RSAUTL_OK;
}

static rsautl_status write_plot(invocation *self, rsautl_error *err)
{
    const bench *b = &self->b;
    cli_memory_text svg;
    cli_memory_text_open(&svg);
    (b->suite->draw != NULL ? b->suite->draw : bench_print_bars)(b, &self->summary, svg.stream);
    cli_memory_text_close(&svg);
    const rsautl_status status = rsautl_sink_write(self->plot.sink, svg.text, svg.length, err);
    free(svg.text);
    RU_TRY(status);
    return cli_output_commit(&self->plot, err);
}

/* Only a table has room for words. With any other output they go to standard error. */
static void print_results(const invocation *self)
{
    static void (*const printers[])(const bench *, const bench_summary *,
                                    FILE *) = {[FORMAT_TABLE] = bench_print_table,
                                               [FORMAT_CSV] = bench_print_csv,
                                               [FORMAT_JSON] = bench_print_json};
    const bench *b = &self->b;
    if (!is_standard_output(b->raw_name) && !is_standard_output(self->plot_name)) {
        printers[self->format](b, &self->summary, stdout);
        if (self->format == FORMAT_TABLE) {
            return;
        }
    }
    for (size_t i = 0; i < b->job_count; i++) {
        if (!bench_job_ran(b->jobs[i])) {
            cli_warn(bench_job_name(b, b->jobs[i]).text, "not run: %s",
                     b->jobs[i]->failure.message);
        }
    }
    for (size_t i = 0; i < b->note_count && cli_volume.verbose; i++) {
        cli_say(b->notes[i]);
    }
}

static rsautl_status run_suite(invocation *self, rsautl_error *err)
{
    bench *b = &self->b;
    RU_TRY(b->suite->plan(b, err));
    if (b->job_count == 0) {
        return CLI_FAIL_USAGE(err, "no case fits all of these options");
    }
    RU_TRY(open_files(self, err));
    RU_TRY(bench_measure(b, err));
    if (b->suite->conclude != NULL) {
        RU_TRY(b->suite->conclude(b, err));
    }
    const bench_columns by =
        self->by.chosen != 0 ? (bench_columns)self->by.chosen : BENCH_ALL_COLUMNS;
    RU_TRY(bench_summarize(b->jobs, b->job_count, by, &self->summary, err));
    bench_summary_filter(&self->summary, self->median_max, self->cv_max);
    if (self->sorted) {
        bench_summary_sort(&self->summary);
    }
    print_results(self);
    return self->plot_name != NULL ? write_plot(self, err) : RSAUTL_OK;
}

static rsautl_status run(int argc, char **argv, rsautl_error *err)
{
    invocation self = {.median_max = HUGE_VAL, .cv_max = HUGE_VAL};
    RU_TRY(parse(&self, argc, argv, err));
    rsautl_status status = run_suite(&self, err);
    if (self.b.raw != NULL && self.b.raw != stdout && fclose(self.b.raw) != 0 &&
        status == RSAUTL_OK) {
        status = RU_FAIL_ERRNO(err, self.b.raw_name, "cannot write");
    }
    cli_output_close(&self.plot);
    free(self.summary.lines);
    bench_clear(&self.b);
    return status;
}

static void print_libraries(void)
{
    printf("gpgme %s\n", gpgme_check_version(NULL));
}

int main(int argc, char **argv)
{
    /*
     * The keys are throwaways, and the io suite reads /proc/self/io. But the backup suite holds the
     * user's data, which a core dump would put on disk.
     */
    static cli_program program = {
        .name = "symbench", .run = run, .print_libraries = print_libraries};
    program.inspectable = argc < 2 || strcasecmp(argv[1], "backup") != 0;
    return cli_main(&program, argc, argv);
}
