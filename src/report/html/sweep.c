/* A sweep's chart on the page, with links to its files. */
#include "report/sweep/sweep.h"
#include "report/html/parts.h"

static void append_link(GString *out, const findings *found, const outcome *result, const char *suffix,
                        const char *text)
{
    g_autofree char *path = sweep_file(found, result, suffix);
    g_autofree char *address = g_uri_escape_string(path, "/", FALSE);
    markup(out, " <a href=\"%s\">%s</a>", address, text);
}

void html_sweep(GString *out, const findings *found, const outcome *result)
{
    if (!sweep_points(result))
        return;
    markup(out, "<figure class=\"sweep\">\n");
    sweep_draw(out, result->figure);
    g_auto(GStrv) legend = sweep_legend(result->figure);
    g_autofree char *caption = g_strjoinv(" ", legend);
    markup(out, "<figcaption>%s", caption);
    append_link(out, found, result, ".csv", "CSV");
    append_link(out, found, result, ".svg", "SVG");
    markup(out, "</figcaption>\n</figure>\n");
}
