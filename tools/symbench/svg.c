#include "symbench/svg.h"

#include <string.h>

const char *const bench_svg_colours[2] = {"#2b6cb0", "#e08a2e"};

void bench_svg_begin(FILE *out, int width, int height, const char *title, const char *subtitle)
{
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#111\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            width, height, width, height);
    bench_svg_text(out, BENCH_SVG_MARGIN, 30, "font-size=\"16\" font-weight=\"bold\"", title);
    bench_svg_text(out, BENCH_SVG_MARGIN, 50, "fill=\"#555\"", subtitle);
}

void bench_svg_text(FILE *out, double x, double y, const char *attributes, const char *text)
{
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    for (; *text != '\0'; text++) {
        const int c = *text >= ' ' && *text <= '~' ? *text : '?';
        fprintf(out, strchr("<>&", c) != NULL ? "&#%d;" : "%c", c);
    }
    fputs("</text>\n", out);
}

void bench_svg_end(FILE *out)
{
    fputs("</svg>\n", out);
}
