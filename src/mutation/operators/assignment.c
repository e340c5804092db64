#include "mutation/operators/operator.h"

static const token_swap swaps[] = {
    { "+=", "-=", FALSE },
    { "-=", "+=", FALSE },
    { "*=", "/=", FALSE },
    { "*=", "//=", TRUE },
    { "/=", "*=", FALSE },
    { "/=", "//=", TRUE },
    { "//=", "/=", FALSE },
    { "//=", "*=", FALSE },
    { "%=", "*=", FALSE },
    { "**=", "*=", FALSE },
    { "++", "--", FALSE },
    { "--", "++", FALSE },
    { 0 },
};

const mutation_operator operator_asr = {
    .name = "ASR",
    .summary = "Replace a short-cut assignment, such as += or ++.",
    .swaps = swaps,
};
