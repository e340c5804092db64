/* The method `label_pairs`: a source run, some steps, a follow-up run, and a comparison of their labels. */
#pragma once

#include "tabular/config/settings.h"

/* The plan's context. */
typedef struct {
    const tabular_settings *settings; /* NULL in a replay. */
    const requirements *required;
    gint answers_vary; /* Some source run gave two labels. */
} tabular_context;

/* The places of a case's runs. The last two are there only to look for tied leaves. */
enum { SOURCE, FOLLOWUP, SOURCE_LEAVES, FOLLOWUP_LEAVES };

static inline const problem *pair_input(const test_case *pair, size_t side)
{
    return (const problem *)pair->runs[side].input;
}

/* The follow-up that the steps make when the source answers so, or NULL. `story` may be NULL; it gets one
 * text a step, each ending with a NUL. */
problem *pair_rebuild(const test_case *pair, answers source, GString *story);

/* Adds the follow-up run, or skips the case if that would show nothing. Takes `followup`. */
void pair_add_followup(test_case *pair, problem *followup);

/* Parts of the method. compare_pair leaves the follow-up's violating test rows in the case's `state`, as a
 * GArray of uint32_t. */
void compare_pair(test_case *pair);
case_digests digest_pair(const test_case *pair);
void record_pair(const test_case *violated, outcome *result);
void set_evidence_fields(const evidence *gathered, outcome *result); /* Those that every outcome has. */
void summarize_pairs(const evidence *gathered, outcome *result);
