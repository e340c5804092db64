#include "mutation/operators/operator.h"

static const token_swap swaps[] = {
    { "+", "-", FALSE },
    { "-", "+", FALSE },
    { "*", "/", FALSE },
    { "*", "//", TRUE },
    { "/", "*", FALSE },
    { "/", "//", TRUE },
    { "//", "/", FALSE },
    { "//", "*", FALSE },
    { "%", "*", FALSE },
    { "**", "*", FALSE },
    { 0 },
};

static char *mutate(const mutation_site *site)
{
    return site->kind == SITE_SIGN ? g_strdup(*site->text == '-' ? "+" : "-") : NULL;
}

const mutation_operator operator_aor = {
    .name = "AOR",
    .summary = "Replace an arithmetic operator or a sign.",
    .swaps = swaps,
    .mutate = mutate,
};
