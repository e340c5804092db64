/* What one subject did in each case of a suite. The same config gives the same cases in the same order,
 * whatever the subject does, so a mutant's records can be set beside those of the unmutated subject. */
#pragma once

#include "engine/test_case.h"

typedef enum {
    RECORD_NOT_JUDGED,
    RECORD_HELD,
    RECORD_VIOLATED,
    RECORD_CRASHED,
    RECORD_TIMED_OUT
} record_state;

typedef struct {
    record_state state;
    guint32 violations;
    case_digests digests; /* Zeros for a case that never ran. */
} case_record;

typedef struct {
    char *name;
    gboolean can_kill; /* It is required, and no known failure. */
    gboolean hidden;   /* A control without an outcome of its own. */
    GArray *cases;     /* case_record */
} check_record;

typedef struct {
    findings *found;
    char *first_crash;
    GPtrArray *checks;    /* check_record, in the order of the outcomes. */
    GHashTable *by_check; /* The same, while the suite runs. */
} observation;

observation *observation_new(void);
void observation_free(observation *seen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(observation, observation_free)

check_record *observation_add_check(observation *seen, const char *name, size_t n_cases);

/* Records the case, and returns its check's record. */
const check_record *observation_add_case(observation *seen, const test_case *finished);

/* The record in `baseline` of the same check: the one with its name and, among those, its place. May be NULL.
 */
const check_record *observation_counterpart(const observation *baseline, const observation *seen,
                                            const check_record *wanted);

/* The cases of each outcome, as GArray. Unref the array. */
GPtrArray *observation_cases_by_outcome(const observation *seen);
