/* A sweep's chart and its legend as a file that needs no other. */
#include "base/embedded.h"
#include "report/chart.h"
#include "report/markup.h"
#include "report/sweep/sweep.h"

enum { MARGIN = 8, LINE_HEIGHT = 12 };

char *sweep_to_svg(const outcome *result)
{
    g_auto(GStrv) legend = sweep_legend(result->figure);
    const int n_lines = (int)g_strv_length(legend);
    const int width = CHART_WIDTH + 2 * MARGIN, height = CHART_HEIGHT + n_lines * LINE_HEIGHT + 3 * MARGIN;
    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    markup(out,
           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n"
           "<title>%s</title>\n<style type=\"text/css\">\n",
           width, height, width, height, result->name);
    g_string_append(out, embedded_find("src/report/sweep/svg.css")->start);
    markup(
        out,
        "</style>\n<rect width=\"%d\" height=\"%d\" fill=\"#ffffff\"/>\n<g transform=\"translate(%d %d)\">\n",
        width, height, MARGIN, MARGIN);
    sweep_draw(out, result->figure);
    for (int i = 0; i < n_lines; i++)
        markup(out, "<text class=\"legend\" y=\"%d\">%s</text>\n",
               CHART_HEIGHT + MARGIN + (i + 1) * LINE_HEIGHT - 3, legend[i]);
    markup(out, "</g>\n</svg>\n");
    return g_string_free(out, FALSE);
}
