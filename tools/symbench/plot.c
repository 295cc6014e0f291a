/*
 * The results as an SVG bar chart: a panel for each unit and a bar for each line. Lines that differ
 * only in their direction share a label and are told apart by colour. Lengths are in pixels.
 */
#include <math.h>

#include "symbench/report.h"

enum {
    MARGIN = 20,
    HEADING_HEIGHT = 72,
    AXIS_HEIGHT = 58,
    BAR_PITCH = 14,
    GROUP_GAP = 7,
    CHARACTER_WIDTH = 8,
    BARS_WIDTH = 520,
    VALUE_WIDTH = 64
};

/* Blue and orange, which colour-blind readers can tell apart. */
static const char *const colours[] = {"#2b6cb0", "#e08a2e"};

typedef struct chart {
    const bench *b;
    const bench_summary *summary;
    bench_columns direction; /* that column, if there is one */
    int left;                /* of the bars */
    FILE *out;
} chart;

/* Consecutive lines under one label. */
typedef struct group {
    const bench_line *lines;
    size_t count;
    bench_text label;
} group;

static bool next_group(const chart *c, bench_unit unit, group *g)
{
    const bench_line *end = c->summary->lines + c->summary->count;
    const bench_line *line = g->count > 0 ? g->lines + g->count : c->summary->lines;
    while (line < end && line->unit != unit) {
        line++;
    }
    for (*g = (group){.lines = line}; line < end && line->unit == unit; line++, g->count++) {
        const bench_text label = bench_labels_text(c->b, &line->labels, c->direction);
        if (g->count > 0 && strcmp(label.text, g->label.text) != 0) {
            break;
        }
        g->label = label;
    }
    return g->count > 0;
}

static int bars_height(const chart *c, bench_unit unit)
{
    int height = 0;
    for (group g = {0}; next_group(c, unit, &g);) {
        height += (int)g.count * BAR_PITCH + GROUP_GAP;
    }
    return height;
}

static void put_text(const chart *c, double x, int y, const char *attributes, const char *text)
{
    fprintf(c->out, "<text x=\"%.1f\" y=\"%d\" %s>", x, y, attributes);
    for (; *text != '\0'; text++) {
        fprintf(c->out, strchr("<>&", *text) != NULL ? "&#%d;" : "%c", *text);
    }
    fputs("</text>\n", c->out);
}

static void put_bar(const chart *c, int x, int y, double width, size_t colour)
{
    fprintf(c->out, "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", x, y,
            width, BAR_PITCH - 2, colours[colour]);
}

/* Draws the grid and returns the pixels for each unit of value. */
static double put_axis(const chart *c, bench_unit unit, int top, int bottom)
{
    const double greatest = bench_greatest(c->summary, unit, 1);
    const double power = pow(10, floor(log10(greatest / 6)));
    const double wanted = greatest / 6 / power;
    const double step = power * (wanted > 5 ? 10 : wanted > 2 ? 5 : 2);
    const int steps = (int)ceil(greatest / step);
    for (int i = 0; i <= steps; i++) {
        const double x = c->left + (double)BARS_WIDTH * i / steps;
        char tick[32];
        snprintf(tick, sizeof tick, "%g", step * i);
        fprintf(c->out, "<path d=\"M%.1f %dV%d\" stroke=\"#ddd\"/>\n", x, top, bottom);
        put_text(c, x, bottom + 15, "text-anchor=\"middle\"", tick);
    }
    put_text(c, c->left + BARS_WIDTH / 2.0, bottom + 34, "text-anchor=\"middle\" fill=\"#555\"",
             unit == BENCH_SECONDS ? "seconds (less is better): median and standard deviation"
                                   : "MB/s (more is better): median and standard deviation");
    return BARS_WIDTH / (step * steps);
}

static void put_line(const chart *c, const bench_line *line, int y, double scale)
{
    const bench_text direction = bench_labels_text(c->b, &line->labels, ~c->direction);
    const double median = line->stats.median;
    const double sd = fmax(line->stats.sd, 0);
    const double low = c->left + scale * fmax(median - sd, 0);
    const double high = c->left + scale * (median + sd);
    put_bar(c, c->left, y, fmax(scale * median, 1),
            strcmp(direction.text, bench_directions[1]) == 0);
    if (sd > 0) {
        fprintf(c->out, "<path d=\"M%.1f %dv6m0 -3H%.1fm0 -3v6\" stroke=\"#111\" fill=\"none\"/>\n",
                low, y + 3, high);
    }
    put_text(c, high + 5, y + 10, "font-size=\"11\"", bench_number_text(median, 3).text);
}

/* Returns where the next panel starts. */
static int put_panel(const chart *c, bench_unit unit, int top)
{
    const int height = bars_height(c, unit);
    if (height == 0) {
        return top;
    }
    const double scale = put_axis(c, unit, top, top + height);
    int y = top + GROUP_GAP / 2;
    for (group g = {0}; next_group(c, unit, &g); y += GROUP_GAP) {
        put_text(c, c->left - 8, y + (int)g.count * BAR_PITCH / 2 + 3, "text-anchor=\"end\"",
                 g.label.text);
        for (size_t i = 0; i < g.count; i++, y += BAR_PITCH) {
            put_line(c, &g.lines[i], y, scale);
        }
    }
    return top + height + AXIS_HEIGHT;
}

static void put_heading(const chart *c)
{
    put_text(c, MARGIN, 30, "font-size=\"16\" font-weight=\"bold\"", c->b->suite->title);
    put_text(c, MARGIN, 50, "fill=\"#555\"", bench_machine_name().text);
    for (size_t i = 0; i < RU_COUNT(colours) && c->direction != 0; i++) {
        const int x = c->left + BARS_WIDTH - 150 + 85 * (int)i;
        put_bar(c, x, 54, BAR_PITCH - 2, i);
        put_text(c, x + 17, 64, "", bench_directions[i]);
    }
}

void bench_print_svg(const bench *b, const bench_summary *summary, FILE *out)
{
    chart c = {.b = b, .summary = summary, .out = out};
    for (size_t i = 0; b->suite->labels[i] != NULL; i++) {
        c.direction |=
            strcmp(b->suite->labels[i], "direction") == 0 ? summary->columns & 1U << i : 0;
    }
    size_t longest = 0;
    int height = HEADING_HEIGHT;
    for (bench_unit unit = 0; unit < BENCH_UNIT_COUNT; unit++) {
        for (group g = {0}; next_group(&c, unit, &g);) {
            longest = ru_max(longest, strlen(g.label.text));
        }
        const int bars = bars_height(&c, unit);
        height += bars > 0 ? bars + AXIS_HEIGHT : 0;
    }
    c.left = MARGIN + 8 + CHARACTER_WIDTH * (int)longest;
    const int width = c.left + BARS_WIDTH + VALUE_WIDTH;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#111\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            width, height, width, height);
    put_heading(&c);
    int top = HEADING_HEIGHT;
    for (bench_unit unit = 0; unit < BENCH_UNIT_COUNT; unit++) {
        top = put_panel(&c, unit, top);
    }
    fputs("</svg>\n", out);
}
