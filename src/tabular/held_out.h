/* How well the subject does on the rows that its source runs held out, beside a trivial baseline. */
#pragma once

#include "engine/findings.h"
#include "tabular/problem.h"

typedef struct {
    size_t n_rows, n_splits;
    double own, baseline; /* Sums: of right labels, or of squared errors. */
} held_out_skill;

void held_out_add(held_out_skill *skill, const problem *split, GBytes *output);

/* Adds a note, and the report's field `skill`. `where` is such as "held-out". */
void held_out_report(const held_out_skill *skill, task_kind task, const char *where, findings *found);
