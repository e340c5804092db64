#include "mutation/operators/operator.h"

static char *mutate(const mutation_site *site)
{
    if (site->kind == SITE_LOOP_CONDITION)
        return g_strdup("0");
    if (site->kind == SITE_ITERABLE)
        return g_strdup("[]");
    return site->kind == SITE_WHILE_HEADER ? g_strdup("while False") : NULL;
}

const mutation_operator operator_zil = {
    .name = "ZIL",
    .summary = "Skip a loop.",
    .mutate = mutate,
};
