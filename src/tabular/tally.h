/* Adds up the trials of one relation, and gives the verdict. */
#pragma once

#include "tabular/agenda.h"
#include "tabular/trial.h"

enum { KEPT_FAILURES = 6, MAX_LISTED_ROWS = 10000 };

typedef struct {
    const agenda_entry *entry;
    outcome *result;
    gboolean published; /* Findings now own `result`. */
    gboolean explains;  /* Keep what only a reader needs. */
    gint *given_up;     /* See subject_run. Its own flag, unless the caller shares one. */
    gint own_flag, extremes_given_up;

    row_counts counts;
    size_t n_added, n_skipped, n_failed, n_doubted, n_extreme, n_crashed; /* Cases. */
    size_t
        failures[KEPT_FAILURES]; /* The first cases that fail, or while none does, the first doubted one. */
    const char *obstacle;
    char *crash;
    GError *error;
    unsigned mildest_extremity;
    char *mildest_extreme;
    json_t *violating_rows;
} tally;

void tally_init(tally *self, const agenda_entry *entry, gboolean explains);
void tally_clear(tally *self);

void tally_add(tally *self, size_t case_index, size_t split, const trial *done);

/* Sets the outcome's status, detail and evidence. */
void tally_conclude(tally *self);
