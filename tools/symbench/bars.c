/*
 * The results as an SVG bar chart: a panel for each unit and a bar for each line. Lines that differ
 * only in their direction share a label and are told apart by colour. Lengths are in pixels.
 */
#include <math.h>

#include "symbench/report.h"
#include "symbench/svg.h"

enum {
    AXIS_HEIGHT = 58,
    BAR_PITCH = 14,
    GROUP_GAP = 7,
    CHARACTER_WIDTH = 8,
    BARS_WIDTH = 520,
    VALUE_WIDTH = 64
};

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

static void put_bar(const chart *c, int x, int y, double width, size_t colour)
{
    fprintf(c->out, "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", x, y,
            width, BAR_PITCH - 2, bench_svg_colours[colour]);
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
        bench_svg_text(c->out, x, bottom + 15, "text-anchor=\"middle\"", tick);
    }
    bench_svg_text(c->out, c->left + BARS_WIDTH / 2.0, bottom + 34,
                   "text-anchor=\"middle\" fill=\"#555\"",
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
    bench_svg_text(c->out, high + 5, y + 10, "font-size=\"11\"", bench_number_text(median, 3).text);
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
        const int middle = y + (int)g.count * BAR_PITCH / 2;
        bench_svg_text(c->out, c->left - 8, middle + 3, "text-anchor=\"end\"", g.label.text);
        for (size_t i = 0; i < g.count; i++, y += BAR_PITCH) {
            put_line(c, &g.lines[i], y, scale);
        }
    }
    return top + height + AXIS_HEIGHT;
}

static void put_legend(const chart *c)
{
    for (size_t i = 0; bench_directions[i] != NULL && c->direction != 0; i++) {
        const int x = c->left + BARS_WIDTH - 150 + 85 * (int)i;
        put_bar(c, x, 54, BAR_PITCH - 2, i);
        bench_svg_text(c->out, x + 17, 64, "", bench_directions[i]);
    }
}

void bench_print_bars(const bench *b, const bench_summary *summary, FILE *out)
{
    chart c = {.b = b, .summary = summary, .out = out};
    for (size_t i = 0; b->suite->labels[i] != NULL; i++) {
        c.direction |=
            strcmp(b->suite->labels[i], "direction") == 0 ? summary->columns & 1U << i : 0;
    }
    size_t longest = 0;
    int height = BENCH_SVG_HEADING;
    for (bench_unit unit = 0; unit < BENCH_UNIT_COUNT; unit++) {
        for (group g = {0}; next_group(&c, unit, &g);) {
            longest = ru_max(longest, strlen(g.label.text));
        }
        const int bars = bars_height(&c, unit);
        height += bars > 0 ? bars + AXIS_HEIGHT : 0;
    }
    c.left = BENCH_SVG_MARGIN + 8 + CHARACTER_WIDTH * (int)longest;
    const int width = c.left + BARS_WIDTH + VALUE_WIDTH;
    bench_svg_begin(out, width, height, b->suite->title, bench_machine_name().text);
    put_legend(&c);
    int top = BENCH_SVG_HEADING;
    for (bench_unit unit = 0; unit < BENCH_UNIT_COUNT; unit++) {
        top = put_panel(&c, unit, top);
    }
    bench_svg_end(out);
}
