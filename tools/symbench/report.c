/* What the formats share. */
#include "symbench/report.h"

#include <ctype.h>
#include <math.h>
#include <sys/utsname.h>

bench_text bench_number_text(double value, int digits)
{
    bench_text out = {""};
    if (isfinite(value)) {
        const int decimals = value > 0 ? digits - 1 - (int)floor(log10(value)) : 0;
        snprintf(out.text, sizeof out.text, "%.*f", decimals > 0 ? decimals : 0, value);
    }
    return out;
}

bench_text bench_extra_text(const bench_line *line, size_t index, int digits)
{
    if (line->extras.weight == 0) {
        return (bench_text){""};
    }
    const double value = line->extras.sums[index] / line->extras.weight;
    return bench_number_text(value, value == floor(value) ? 1 : digits);
}

/* A number alone says too little, so it gets its column's name. */
bench_text bench_labels_text(const bench *b, const bench_labels *labels, bench_columns hidden)
{
    bench_text out = {""};
    for (size_t column = 0; b->suite->labels[column] != NULL; column++) {
        const char *label = labels->text[column];
        if (label[0] != '\0' && (hidden >> column & 1) == 0) {
            const bool is_number = label[strspn(label, "0123456789")] == '\0';
            bench_append(out.text, sizeof out.text, "%s%s%s%s", out.text[0] != '\0' ? " " : "",
                         is_number ? b->suite->labels[column] : "", is_number ? "=" : "", label);
        }
    }
    return out;
}

bench_text bench_job_name(const bench *b, const bench_job *job)
{
    const bench_labels *first = &job->rows[0].labels;
    const bench_labels *last = &job->rows[job->row_count - 1].labels;
    bench_columns differing = 0;
    for (size_t column = 0; column < BENCH_LABELS_MAX; column++) {
        differing |= (bench_columns)(strcmp(first->text[column], last->text[column]) != 0)
                     << column;
    }
    return bench_labels_text(b, first, differing);
}

bench_text bench_proc_field(const char *path, const char *name)
{
    bench_text value = {""};
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return value;
    }
    for (char line[256]; value.text[0] == '\0' && fgets(line, sizeof line, file) != NULL;) {
        if (strncmp(line, name, strlen(name)) == 0) {
            sscanf(line + strlen(name), " : %63[^\n]", value.text);
        }
    }
    fclose(file);
    return value;
}

bench_text bench_machine_name(void)
{
    const bench_text model = bench_proc_field("/proc/cpuinfo", "model name");
    struct utsname system = {0};
    uname(&system);
    const size_t cpus = rsautl_cpu_count();
    bench_text out;
    snprintf(out.text, sizeof out.text, "%s, %zu CPU%s",
             model.text[0] != '\0' ? model.text : system.machine, cpus, cpus == 1 ? "" : "s");
    for (char *next = out.text; *next != '\0'; next++) {
        *next = isprint((unsigned char)*next) ? *next : (char)'?';
    }
    return out;
}

double bench_greatest(const bench_summary *summary, bench_unit unit, double deviations)
{
    double greatest = 0;
    for (const bench_line *line = summary->lines; line < summary->lines + summary->count; line++) {
        if (line->unit == unit) {
            greatest = fmax(greatest, line->stats.median + deviations * fmax(line->stats.sd, 0));
        }
    }
    return greatest;
}
