#include "mutation/operators/operator.h"

static char *mutate(const mutation_site *site)
{
    /* The inner do-while catches the body's `continue`, which would otherwise skip the break. */
    if (site->kind == SITE_LOOP_BODY)
        return g_strdup_printf("{ do %s while (0); break; }", site->text);
    if (site->kind == SITE_WHILE_HEADER)
        return g_strdup_printf("for _once in [0] if (%s) else []", site->text + strlen("while"));
    return site->kind == SITE_ITERABLE ? g_strdup_printf("[*(%s)][:1]", site->text) : NULL;
}

const mutation_operator operator_oil = {
    .name = "OIL",
    .summary = "End a loop after its first iteration.",
    .mutate = mutate,
};
