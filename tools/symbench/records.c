/* The formats for other programs: CSV, JSON and the raw samples. */
#include <inttypes.h>

#include "symbench/fields.h"

#define DIGITS 7

void bench_print_csv(const bench *b, const bench_summary *summary, FILE *out)
{
    bench_fields fields = bench_fields_of(b, summary, &(bench_line){0}, DIGITS);
    for (size_t i = 0; i < fields.count; i++) {
        fprintf(out, "%s%c", fields.names[i], i + 1 < fields.count ? ',' : '\n');
    }
    for (size_t line = 0; line < summary->count; line++) {
        fields = bench_fields_of(b, summary, &summary->lines[line], DIGITS);
        for (size_t i = 0; i < fields.count; i++) {
            fprintf(out, "%s%c", fields.values[i].text, i + 1 < fields.count ? ',' : '\n');
        }
    }
}

void bench_print_json(const bench *b, const bench_summary *summary, FILE *out)
{
    fputc('[', out);
    for (size_t line = 0; line < summary->count; line++) {
        const bench_fields fields = bench_fields_of(b, summary, &summary->lines[line], DIGITS);
        fputs(line > 0 ? ",\n  {" : "\n  {", out);
        for (size_t i = 0; i < fields.count; i++) {
            const char *value = fields.values[i].text;
            const char *quote = value[strspn(value, "0123456789.")] == '\0' ? "" : "\"";
            fprintf(out, "%s\"%s\": %s%s%s", i > 0 ? ", " : "", fields.names[i], quote,
                    value[0] != '\0' ? value : "null", quote);
        }
        fputc('}', out);
    }
    fputs("\n]\n", out);
}

static size_t raw_label_count(const bench_suite *suite)
{
    return suite->raw_labels != 0 ? suite->raw_labels : bench_count_names(suite->labels);
}

static rsautl_status end_raw_line(const bench *b, const char *unit, const char *value,
                                  rsautl_error *err)
{
    if (b->suite->raw_labels == 0) {
        fprintf(b->raw, ",%s,%s", unit, value);
    }
    fputc('\n', b->raw);
    return fflush(b->raw) == 0 ? RSAUTL_OK : RU_FAIL_ERRNO(err, b->raw_name, "cannot write");
}

rsautl_status bench_raw_begin(const bench *b, rsautl_error *err)
{
    if (b->raw == NULL) {
        return RSAUTL_OK;
    }
    fputs("duration", b->raw);
    for (size_t i = 0; i < raw_label_count(b->suite); i++) {
        fprintf(b->raw, ",%s", b->suite->labels[i]);
    }
    return end_raw_line(b, "unit", "value", err);
}

rsautl_status bench_raw_put(const bench *b, const bench_job *job, size_t row, uint64_t nanoseconds,
                            double value, rsautl_error *err)
{
    if (b->raw == NULL || job->is_aside || job->is_unlisted) {
        return RSAUTL_OK;
    }
    fprintf(b->raw, "%" PRIu64, nanoseconds);
    for (size_t i = 0; i < raw_label_count(b->suite); i++) {
        fprintf(b->raw, ",%s", job->rows[row].labels.text[i]);
    }
    return end_raw_line(b, bench_unit_name(job->unit), bench_number_text(value, DIGITS).text, err);
}
