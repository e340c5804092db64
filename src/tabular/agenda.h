/* What is to be checked: one entry an outcome, and the steps of each of its cases. */
#pragma once

#include "tabular/settings.h"

typedef struct {
    char *relation; /* "a", "a+b" or "chain". */
    char *name;
    GArray *steps;     /* relation_id. Empty for chains, */
    relation_set pool; /* whose cases each draw their own from these. */
    size_t n_cases;
    const char *doubt; /* Why it is advisory; NULL when it is required. */
    const char *known_failure;
    gboolean crash_fails; /* Even if it is advisory. */
    gboolean unlisted;    /* A rerun that nobody asked for, and that is reported only if it goes wrong. */
    uint64_t seed;
} agenda_entry;

/* An array of agenda_entry, of which the first is always `rerun`. NULL when there would be too many cases, or
 * --only chooses none. */
GArray *agenda_new(const tabular_settings *settings, const promises *made, gboolean takes_weights,
                   GError **error);

/* The steps of a case, which belongs to split `index % n_splits`. Free with g_free. */
relation_step *agenda_draw_steps(const agenda_entry *entry, size_t index, size_t n_splits, size_t *n_steps);
