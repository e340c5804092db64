/* What became of one mutant, from its cases set beside those of the unmutated subject. */
#pragma once

#include "mutation/observation.h"

typedef enum {
    MUTANT_KILLED,    /* It violates a required relation in a case that the unmutated subject passes. */
    MUTANT_SURVIVED,  /* It answers otherwise, yet no required relation objects. */
    MUTANT_UNCHANGED, /* No answer ever differed. */
    MUTANT_CRASHED,
    MUTANT_TIMEOUT,
    MUTANT_BUILD_FAILED,
    N_MUTANT_STATUSES,
} mutant_status;

const char *mutant_status_name(mutant_status status);

/* Of one relation on one mutant, counting only cases that the unmutated subject passes. */
typedef struct {
    guint32 violations, violated_cases;
} kill_cell;

/* Flat, as a plan's results are. */
typedef struct {
    mutant_status status;
    gboolean wrong;    /* An answer differed that no tie bears on. */
    char cause[400];   /* Of a crash, a failed build, or a kill by no listed relation. */
    kill_cell cells[]; /* One for each outcome of the unmutated subject. */
} mutant_result;

GBytes *mutant_result_judge(const observation *baseline, const observation *mutated);

/* Whether one case of a mutant's check kills it. `before` is the unmutated subject's record, and may be NULL.
 */
gboolean case_kills(const check_record *before, const check_record *after, size_t index);

/* For a mutant that never got as far as a case. */
GBytes *mutant_result_unchecked(const observation *baseline, mutant_status status, const char *cause);

static inline const mutant_result *mutant_result_of(GBytes *bytes)
{
    return g_bytes_get_data(bytes, NULL);
}
