/* The results for a person: a table with bars for each unit, and the notes. */
#include <math.h>

#include "common/message.h"
#include "symbench/fields.h"

#define DIGITS 3
#define LINE_WIDTH 80
#define BAR "########################################"
#define BAR_MIN 10

/* Columns of width 0 are left out. */
typedef struct layout {
    bench_fields header;
    size_t widths[BENCH_FIELDS_MAX];
    size_t bar_width;
    size_t runs; /* of every line, or 0 if they differ */
} layout;

static layout lay_out(const bench *b, const bench_summary *summary, bench_unit unit)
{
    const bench_line blank = {0};
    layout table = {.header = bench_fields_of(b, summary, &blank, DIGITS)};
    bool first = true;
    for (const bench_line *line = summary->lines; line < summary->lines + summary->count; line++) {
        const bench_fields fields = bench_fields_of(b, summary, line, DIGITS);
        for (size_t i = 0; i < fields.count && line->unit == unit; i++) {
            table.widths[i] = ru_max(table.widths[i], strlen(fields.values[i].text));
            table.runs = first || table.runs == line->stats.runs ? line->stats.runs : 0;
            first = false;
        }
    }
    bench_fields *header = &table.header;
    table.widths[header->unit_index] = 0;
    table.widths[header->unit_index + 1] *= table.runs == 0;
    size_t width = 0;
    for (size_t i = 0; i < header->count; i++) {
        snprintf(header->values[i].text, sizeof(bench_text), "%s%s", header->names[i],
                 i + 1 == header->count ? "%" : "");
        if (table.widths[i] > 0) {
            table.widths[i] = ru_max(table.widths[i], strlen(header->values[i].text));
            width += table.widths[i] + 2;
        }
    }
    table.bar_width = ru_min(sizeof BAR - 1, LINE_WIDTH - ru_min(width, LINE_WIDTH - BAR_MIN));
    return table;
}

static void print_line(const layout *table, const bench_fields *fields, double share, FILE *out)
{
    const char *gap = "";
    for (size_t i = 0; i < fields->count; i++) {
        const int width = (int)table->widths[i];
        if (width > 0) {
            fprintf(out, "%s%*s", gap, i < fields->label_count ? -width : width,
                    fields->values[i].text);
            gap = "  ";
        }
    }
    const int bar = (int)lround(share * (double)table->bar_width);
    fprintf(out, "%s%.*s\n", bar > 0 ? gap : "", bar, BAR);
}

static void print_unit(const bench *b, const bench_summary *summary, bench_unit unit, FILE *out)
{
    const double greatest = bench_greatest(summary, unit, 0);
    if (greatest == 0) {
        return;
    }
    const layout table = lay_out(b, summary, unit);
    fputs(unit == BENCH_SECONDS ? "\nIn seconds, so less is better" : "\nIn MB/s", out);
    if (table.runs != 0) {
        fprintf(out, ", from %zu run%s each", table.runs, table.runs == 1 ? "" : "s");
    }
    fputs(":\n", out);
    print_line(&table, &table.header, 0, out);
    for (const bench_line *line = summary->lines; line < summary->lines + summary->count; line++) {
        if (line->unit == unit) {
            const bench_fields fields = bench_fields_of(b, summary, line, DIGITS);
            print_line(&table, &fields, line->stats.median / greatest, out);
        }
    }
}

static void print_notes(const bench *b, size_t first, size_t end, FILE *out)
{
    for (size_t i = first; i < end; i++) {
        cli_put_escaped(out, b->notes[i]);
        fputc('\n', out);
    }
}

void bench_print_table(const bench *b, const bench_summary *summary, FILE *out)
{
    print_notes(b, 0, b->lead_count, out);
    fprintf(out, "%s%s\n%s\n", b->lead_count > 0 ? "\n" : "", b->suite->title,
            bench_machine_name().text);
    for (bench_unit unit = 0; unit < BENCH_UNIT_COUNT; unit++) {
        print_unit(b, summary, unit, out);
    }
    if (summary->count == 0) {
        fputs("\nNo case is within the limits.\n", out);
    }
    for (size_t i = 0; i < b->job_count; i++) {
        if (!bench_job_ran(b->jobs[i])) {
            fprintf(out, "%s: not run: ", bench_job_name(b, b->jobs[i]).text);
            cli_put_escaped(out, b->jobs[i]->failure.message);
            fputc('\n', out);
        }
    }
    fputs(b->note_count > b->lead_count ? "\n" : "", out);
    print_notes(b, b->lead_count, b->note_count, out);
}
