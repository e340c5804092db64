#include "mutation/operators/operator.h"

static const token_swap swaps[] = {
    { "<", ">", FALSE },       { "<", "<=", FALSE },      { ">", "<", FALSE },
    { ">", ">=", FALSE },      { "<=", ">=", FALSE },     { "<=", "<", FALSE },
    { ">=", "<=", FALSE },     { ">=", ">", FALSE },      { "==", "!=", FALSE },
    { "!=", "==", FALSE },     { "is", "is not", FALSE }, { "is not", "is", FALSE },
    { "in", "not in", FALSE }, { "not in", "in", FALSE }, { 0 },
};

const mutation_operator operator_ror = {
    .name = "ROR",
    .summary = "Replace a comparison.",
    .swaps = swaps,
};
