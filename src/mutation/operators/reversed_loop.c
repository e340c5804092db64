#include "mutation/operators/operator.h"

/* Counting down tests before it steps, so that an unsigned variable stops at zero. */
static char *reverse_count(char *const *parts)
{
    const char *variable = parts[PART_VARIABLE], *first = parts[PART_FIRST], *bound = parts[PART_BOUND];
    const gboolean inclusive = parts[PART_COMPARISON][1] == '=';
    if (parts[PART_COMPARISON][0] == '<')
        return g_strdup_printf(inclusive ? "(%s) + 1; %s-- > %s;" : "%s; %s-- > %s;", bound, variable, first);
    return g_strdup_printf(inclusive ? "%s; %s <= %s; %s++" : "(%s) + 1; %s <= %s; %s++", bound, variable,
                           first, variable);
}

static char *mutate(const mutation_site *site)
{
    if (site->kind == SITE_COUNTED_LOOP)
        return reverse_count(site->parts);
    return site->kind == SITE_ITERABLE ? g_strdup_printf("[*(%s)][::-1]", site->text) : NULL;
}

const mutation_operator operator_ril = {
    .name = "RIL",
    .summary = "Run a loop backwards.",
    .mutate = mutate,
};
