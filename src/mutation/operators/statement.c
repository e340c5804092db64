#include "mutation/operators/operator.h"

static char *mutate(const mutation_site *site)
{
    return site->kind == SITE_STATEMENT ? g_strdup(site->language == LANGUAGE_C ? "{}" : "pass") : NULL;
}

const mutation_operator operator_smd = {
    .name = "SMD",
    .summary = "Delete a statement.",
    .mutate = mutate,
};
