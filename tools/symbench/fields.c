#include "symbench/fields.h"

static void add(bench_fields *fields, const char *name, const char *value)
{
    fields->names[fields->count] = name;
    snprintf(fields->values[fields->count++].text, sizeof(bench_text), "%s", value);
}

bench_fields bench_fields_of(const bench *b, const bench_summary *summary, const bench_line *line,
                             int digits)
{
    bench_fields fields = {0};
    for (size_t i = 0; b->suite->labels[i] != NULL; i++) {
        if ((summary->columns >> i & 1) != 0) {
            add(&fields, b->suite->labels[i], line->labels.text[i]);
        }
    }
    fields.label_count = fields.count;
    for (size_t i = 0; b->suite->extras[i] != NULL; i++) {
        add(&fields, b->suite->extras[i], bench_extra_text(line, i, digits).text);
    }
    fields.unit_index = fields.count;
    add(&fields, "unit", bench_unit_name(line->unit));
    add(&fields, "runs", bench_number_text((double)line->stats.runs, 1).text);
    add(&fields, "median", bench_number_text(line->stats.median, digits).text);
    add(&fields, "mean", bench_number_text(line->stats.mean, digits).text);
    add(&fields, "sd", bench_number_text(line->stats.sd, digits - 1).text);
    add(&fields, "cv", bench_number_text(line->stats.cv, digits - 1).text);
    return fields;
}
