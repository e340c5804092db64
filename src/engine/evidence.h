/* What the cases of one check showed, added up. */
#pragma once

#include "engine/test_case.h"

enum { KEPT_FAILURES = 6 };

struct evidence {
    const check *check;

    /* The verdict follows from these counts alone. */
    size_t n_planned;
    size_t n_cases[N_CASE_RESULTS];
    size_t n_failing;     /* The violations that make a FAIL; the others make a WARN. */
    gboolean is_expected; /* Those others are no news, and make a SKIP. */
    row_counts rows;
    gboolean may_not_learn; /* The control `learns` was violated or unclear. */

    /* For the report and for shrinking. */
    size_t n_excused;               /* The violations that came with an excuse of their own. */
    size_t failures[KEPT_FAILURES]; /* The first failing cases or, while there is none, the first advisory
                                       one. */
    const char *reasons[N_CASE_RESULTS]; /* Of the first case with each result. */
    char *crash, *error;                 /* The first message of each kind. */
    char *first_try_crash;               /* Of a run that worked at its second try. */
    char *excuse;                        /* That of the least extreme case. */
    unsigned least_extremity;
    double seconds; /* Of the runs. */
};

void evidence_add(evidence *self, const test_case *finished);
void evidence_clear(evidence *self);

static inline size_t evidence_violations(const evidence *self)
{
    return self->n_cases[CASE_VIOLATED] + self->n_cases[CASE_CRASHED];
}

/* The cases that came to an end without an error. */
static inline size_t evidence_finished(const evidence *self)
{
    return self->n_cases[CASE_HELD] + evidence_violations(self) + self->n_cases[CASE_UNCLEAR] +
           self->n_cases[CASE_SKIPPED];
}
