#include "mutation/operators/operator.h"

/* Only a plain decimal is worked out: the sum keeps any other literal's base, suffix and type. */
static char *one_more(const char *literal)
{
    guint64 value;
    const gboolean is_octal = literal[0] == '0' && literal[1];
    if (!is_octal && g_ascii_string_to_unsigned(literal, 10, 0, G_MAXINT32 - 1, &value, NULL))
        return g_strdup_printf("%" G_GUINT64_FORMAT, value + 1);
    return g_strdup_printf("(%s + 1)", literal);
}

static char *mutate(const mutation_site *site)
{
    if (site->kind == SITE_NUMBER)
        return one_more(site->text);
    if (site->kind == SITE_STRING)
        return g_strdup("\"\"");
    return site->kind == SITE_EMPTY_STRING ? g_strdup("\"mutant\"") : NULL;
}

const mutation_operator operator_crp = {
    .name = "CRP",
    .summary = "Add one to a number; empty a string, or fill an empty one.",
    .mutate = mutate,
};
