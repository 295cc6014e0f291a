#include "symbench/scatter.h"

#include <math.h>
#include <string.h>

#include "symbench/svg.h"

/* In pixels. The area of the points lies between LEFT, RIGHT, TOP and BOTTOM. */
enum {
    WIDTH = 760,
    HEIGHT = 440,
    LEFT = 70,
    RIGHT = WIDTH - 30,
    TOP = BENCH_SVG_HEADING,
    BOTTOM = HEIGHT - 52,
    RADIUS = 5,
    LINE_HEIGHT = 15,
    CHARACTER_WIDTH = 7,
    /* A label is tried in this many directions, on ever wider rings around its point. */
    DIRECTIONS = 8,
    RINGS = 10,
    RING_GAP = 14
};

/* A centre, and the distances from it to the edges. */
typedef struct box {
    double x;
    double y;
    double half_width;
    double half_height;
} box;

/* The points come first, and then the labels that have their places. */
typedef struct layout {
    box taken[2 * BENCH_POINTS_MAX];
    size_t count;
} layout;

/* The ticks of the time axis are 1, 2, 5, 10, 20 and so on. Tick 0 is at one second. */
static double tick_seconds(int tick)
{
    static const double steps[] = {1, 2, 5};
    const int decade = (int)floor(tick / 3.0);
    return steps[tick - 3 * decade] * pow(10, decade);
}

static int tick_below(double seconds)
{
    int tick = 3 * (int)floor(log10(seconds)) + 2;
    while (tick_seconds(tick) > seconds) {
        tick--;
    }
    return tick;
}

static double x_of(double seconds, int first, int last)
{
    return LEFT + (RIGHT - LEFT) * log(seconds / tick_seconds(first)) /
                      log(tick_seconds(last) / tick_seconds(first));
}

static void put_tick(FILE *out, double x, double y, const char *attributes, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%g", value);
    bench_svg_text(out, x, y, attributes, text);
}

/* Draws the axes, and gives each point its place. */
static void put_axes(const bench_scatter *scatter, layout *places, FILE *out)
{
    double fastest = HUGE_VAL;
    double slowest = 0;
    double largest = 0;
    for (size_t i = 0; i < scatter->count; i++) {
        fastest = fmin(fastest, scatter->points[i].seconds);
        slowest = fmax(slowest, scatter->points[i].seconds);
        largest = fmax(largest, scatter->points[i].size);
    }
    const int first = tick_below(fastest / 1.5);
    const int last = tick_below(slowest * 1.1) + 1;
    for (int tick = first; tick <= last; tick++) {
        const double x = x_of(tick_seconds(tick), first, last);
        fprintf(out, "<path d=\"M%.1f %dV%d\" stroke=\"#ddd\"/>\n", x, TOP, BOTTOM);
        put_tick(out, x, BOTTOM + 16, "text-anchor=\"middle\"", tick_seconds(tick));
    }
    const double ceiling = 1.1 * largest;
    const double step = tick_seconds(tick_below(ceiling / 4));
    for (int i = 0; i * step <= ceiling; i++) {
        const double y = BOTTOM - (BOTTOM - TOP) * i * step / ceiling;
        fprintf(out, "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>\n", LEFT, y, RIGHT);
        put_tick(out, LEFT - 8, y + 4, "text-anchor=\"end\"", i * step);
    }
    bench_svg_text(out, (LEFT + RIGHT) / 2.0, BOTTOM + 38, "text-anchor=\"middle\" fill=\"#555\"",
                   scatter->time_axis);
    bench_svg_text(out, -(TOP + BOTTOM) / 2.0, BENCH_SVG_MARGIN + 8,
                   "text-anchor=\"middle\" fill=\"#555\" transform=\"rotate(-90)\"",
                   scatter->size_axis);
    for (; places->count < scatter->count; places->count++) {
        const bench_point *point = &scatter->points[places->count];
        places->taken[places->count] =
            (box){x_of(point->seconds, first, last),
                  BOTTOM - (BOTTOM - TOP) * point->size / ceiling, RADIUS, RADIUS};
    }
}

static bool is_free(const layout *places, box label)
{
    for (const box *other = places->taken; other < places->taken + places->count; other++) {
        if (fabs(other->x - label.x) < other->half_width + label.half_width + 2 &&
            fabs(other->y - label.y) < other->half_height + label.half_height) {
            return false;
        }
    }
    return label.x - label.half_width >= LEFT && label.x + label.half_width <= WIDTH &&
           label.y - label.half_height >= TOP - LINE_HEIGHT &&
           label.y + label.half_height <= BOTTOM;
}

/* Puts the label at the nearest free place, and ties it to its point with a line if that is far. */
static void put_label(const bench_point *point, box dot, layout *places, FILE *out)
{
    static const int directions[DIRECTIONS][2] = {{1, 0},  {-1, 0}, {0, -1},  {0, 1},
                                                  {1, -1}, {1, 1},  {-1, -1}, {-1, 1}};
    box label = {.half_width = (double)strlen(point->label) *
                               (CHARACTER_WIDTH + (point->is_marked ? 0.4 : -0.4)) / 2,
                 .half_height = LINE_HEIGHT / 2.0};
    double reach_x = 0;
    double reach_y = 0;
    int ring = 0;
    const int *direction = directions[0];
    for (int attempt = 0; attempt < RINGS * DIRECTIONS; attempt++) {
        ring = attempt / DIRECTIONS;
        direction = directions[attempt % DIRECTIONS];
        reach_x = direction[0] * (RADIUS + 4 + ring * RING_GAP);
        reach_y = direction[1] * (RADIUS + 2 + ring * RING_GAP);
        label.x = dot.x + reach_x + direction[0] * label.half_width;
        label.y = dot.y + reach_y + direction[1] * label.half_height;
        if (is_free(places, label)) {
            break;
        }
    }
    places->taken[places->count++] = label;
    if (ring > 0) {
        fprintf(out, "<path d=\"M%.1f %.1fl%.1f %.1f\" stroke=\"#999\"/>\n", dot.x, dot.y, reach_x,
                reach_y);
    }
    /* Fonts differ in width, so the text is anchored at the side that faces its point. */
    static const char *const anchors[] = {"end", "middle", "start"};
    char attributes[64];
    snprintf(attributes, sizeof attributes, "text-anchor=\"%s\"%s", anchors[direction[0] + 1],
             point->is_marked ? " font-weight=\"bold\" fill=\"#a85400\"" : "");
    bench_svg_text(out, dot.x + reach_x, label.y + 4, attributes, point->label);
}

void bench_print_scatter(const bench_scatter *scatter, FILE *out)
{
    bench_svg_begin(out, WIDTH, HEIGHT, scatter->title, scatter->subtitle);
    layout places = {0};
    if (scatter->count > 0) {
        put_axes(scatter, &places, out);
    }
    for (size_t i = 0; i < scatter->count; i++) {
        put_label(&scatter->points[i], places.taken[i], &places, out);
    }
    /* The first point is drawn last, so that no other hides it. */
    for (size_t i = scatter->count; i-- > 0;) {
        fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%d\" fill=\"%s\" stroke=\"#fff\"/>\n",
                places.taken[i].x, places.taken[i].y, RADIUS,
                bench_svg_colours[scatter->points[i].is_marked]);
    }
    bench_svg_end(out);
}
