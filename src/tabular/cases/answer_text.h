/* A row's answer in words, such as "setosa", "setosa (0.93)" or "18.25". Scores are shown where they explain
 * a violation that the labels do not. Free with g_free. */
#pragma once

#include "tabular/cases/pair.h"

char *answer_text(const test_case *pair, size_t side, size_t row);

/* What a row of the follow-up should have got. */
char *expected_text(const test_case *pair, size_t row);
