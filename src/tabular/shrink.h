/* Cuts a failing trial down, while it stays the same tie-free failure. */
#pragma once

#include "tabular/trial.h"

/* The most candidates that one failure's shrinking tries. Each takes up to two runs of the subject. */
enum { SHRINK_BUDGET = 400 };

/* Few enough training rows to follow by hand: no other start is tried once this is reached. */
enum { SMALL_ENOUGH = 6 };

/* A trial that owns its base. */
typedef struct {
    problem *base;
    trial run;
} specimen;

/* Takes `base`, copies the steps, and runs the trial. */
specimen *specimen_new(const examiner *exam, problem *base, const relation_step *steps, size_t n_steps);
void specimen_free(specimen *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(specimen, specimen_free)

static inline gboolean specimen_fails(const specimen *self)
{
    return self->run.counts.violations > 0;
}

/* Replaces *failure by a smaller one, as long as *budget lasts. `seed` varies the samples that are tried. */
void shrink_training(const examiner *exam, specimen **failure, uint64_t seed, int *budget);

/* Comes last, as a failure has more ways to survive while it has many test rows. */
void shrink_test_rows(const examiner *exam, specimen **failure, int *budget);
