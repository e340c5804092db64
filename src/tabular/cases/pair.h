/* The method `label_pairs`: a source run, some steps, a follow-up run, and a comparison of their answers. */
#pragma once

#include "tabular/config/settings.h"
#include "tabular/held_out.h"

/* Fewer never count as beyond a subject's noise. */
enum { LEAST_CHANGED_LABELS = 3 };

/* The plan's context. */
typedef struct {
    const tabular_settings *settings; /* NULL in a replay. */
    const requirements *required;
    gint answers_vary; /* Some source run gave two answers. */
    held_out_skill skill;
} tabular_context;

/* A check's settings. */
typedef struct {
    gboolean with_scores; /* A classifier's scores are compared too, where the steps must keep them. */
    gboolean
        within_noise; /* After retraining, its labels may differ as much as dropping a few rows makes them. */
    gboolean reuses_model; /* Steps that change only the serving need no second fit. */
    GPtrArray *pool;       /* Of a chain: the relations that it draws from. */
    const void *saved;     /* Of a replay. */
} pair_options;

static inline const pair_options *options_of(const test_case *pair)
{
    return pair->check->settings;
}

/* The places of a case's runs. Any further ones are probes, which the comparison has asked for. */
enum { SOURCE, FOLLOWUP };

static inline const problem *pair_input(const test_case *pair, size_t side)
{
    return (const problem *)pair->runs[side].input;
}

/* The follow-up that the steps make when the source answers so, or NULL. `story` may be NULL; it gets one
 * text a step, each ending with a NUL. */
problem *pair_rebuild(const test_case *pair, answers source, GString *story);

/* Adds the follow-up run, or skips the case if that would show nothing. Takes `followup`. */
void pair_add_followup(test_case *pair, problem *followup);

void pair_skip(test_case *pair, const char *reason);

/* Turns a violation into a case that held. */
void pair_acquit(test_case *pair);

/* Whether both runs train on the same rows. */
gboolean pair_keeps_training(const test_case *pair);

/* Takes `asked`. `purpose` is static, and is what the probes are found by. */
void pair_add_probe(test_case *pair, const char *purpose, problem *asked);

/* The first probe with that purpose, which the others follow; NULL if none has been added. */
const subject_run *pair_find_probes(const test_case *pair, const char *purpose);

/* A copy of the source that is put to this use. */
problem *pair_source_for(const test_case *pair, const char *usage, model_use model);

/* A `review` that has the subject name the step whose random numbers have no seed. */
void trace_randomness(test_case *pair);

/* Parts of the method. compare_pair leaves the follow-up's violating test rows in the case's `state`, as a
 * GArray of uint32_t. */
void add_pair_runs(test_case *pair);
void compare_pair(test_case *pair);
case_digests digest_pair(const test_case *pair);
void record_pair(const test_case *violated, outcome *result);
void summarize_pairs(const evidence *gathered, outcome *result);

/* For a method of one case: adds the fields that every outcome has, and what a violation means. */
void summarize_one_case(const evidence *gathered, outcome *result);
