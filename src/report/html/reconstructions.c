/* What an attack made of a client's rows. */
#include "report/html/parts.h"

void html_reconstructions(GString *out, const json_t *list, const char *run)
{
    size_t index;
    json_t *item;
    json_array_foreach (list, index, item) {
        const char *png = json_string_value(json_object_get(item, "png"));
        markup(out, "<figure class=\"reconstruction\">\n");
        if (png)
            markup(out,
                   "<img src=\"data:image/png;base64,%s\" alt=\"True images above reconstructed ones\"/>\n",
                   png);
        markup(out, "<figcaption>%s: %s%s</figcaption>\n</figure>\n", run ? run : text_at(item, "run"),
               text_at(item, "caption"), png ? " Above is the truth, and below the attack's result." : "");
    }
}
