#include "mutation/operators/operator.h"

static const token_swap swaps[] = {
    { "&&", "||", FALSE }, { "||", "&&", FALSE }, { "and", "or", TRUE }, { "or", "and", TRUE }, { 0 },
};

const mutation_operator operator_lcr = {
    .name = "LCR",
    .summary = "Swap 'and' with 'or'.",
    .swaps = swaps,
};
