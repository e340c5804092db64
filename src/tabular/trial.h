/* One case from start to end: a source run, some steps, a follow-up run, and their comparison. */
#pragma once

#include "tabular/relations/relation.h"
#include "tabular/ties/screen.h"

/* What running trials takes. */
typedef struct {
    learner *subject;
    tie_screen screen;
    executor means;
    gboolean impatient; /* A source that crashes gives up the others, as a timeout does. */
    gboolean wants_firm_digests;
    gint *slowest_run; /* Milliseconds, raised atomically. May be NULL. */
} examiner;

/* One run of the subject. Once executed it has `answers` or `error`, or neither if it was given up. */
typedef struct {
    problem *input; /* The run's owner decides whether it is to be freed. */
    uint64_t digest;
    gboolean fresh;  /* Never shared with an equal run. */
    gint *given_up;  /* May be NULL. Set by a timeout, after which runs that point here do not start. */
    GBytes *answers; /* prediction, one a test row. */
    GError *error;
} subject_run;

/* Executes one wave. Source runs are screened for ties. Each run advances `bar`, which may be NULL, by 1. */
void examiner_execute(const examiner *self, subject_run *const *runs, size_t n_runs, gboolean are_sources,
                      progress *bar);

/* Keeps `input`. */
void subject_run_clear(subject_run *run);

typedef enum {
    TRIAL_SKIPPED, /* See `obstacle`. */
    TRIAL_HELD,
    TRIAL_VIOLATED,
    TRIAL_CRASHED, /* The follow-up did, or stalled on an extreme number. That is a violation too. */
    TRIAL_BROKEN,  /* A timeout, Ctrl-C, or a source that did not run. See trial_error. */
} trial_result;

typedef struct {
    size_t comparisons, violations, ties, skipped; /* Test rows. A crash counts as one violation. */
} row_counts;

typedef struct {
    const problem *base;
    relation_step *steps;
    size_t n_steps;
    subject_run source;      /* May come with the answers for `base`. Has an input only if run here. */
    subject_run followup;    /* May come with `given_up`. */
    gint *extremes_given_up; /* Takes its place under extreme numbers, on which a sound solver may stall. */
    gboolean extreme;
    gboolean same_model; /* Both runs train on the same rows. */

    trial_result result;
    const char *obstacle;
    row_counts counts;
    uint64_t firm_digest; /* Of the answers that no tie bears on, if the examiner wants it. */
    GArray *violating;    /* uint32_t: test rows of the follow-up. NULL when there are none. */
} trial;

void trial_clear(trial *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(trial, trial_clear)

/* Runs what the sources lack, then the follow-ups, and judges them. Each trial advances `bar` by 1. */
void trials_run(const examiner *self, trial *trials, size_t n_trials, progress *bar);

/* The last part of trials_run, for a trial whose two runs the caller made. */
void trial_judge(const examiner *self, trial *judged);

/* The follow-up that the steps make when the source answers so, or NULL. `story` may be NULL; it gets one
 * text a step, each ending with a NUL. */
problem *trial_rebuild(const trial *self, const prediction *source_answers, GString *story);

static inline const problem *trial_source(const trial *self)
{
    return self->source.input ? self->source.input : self->base;
}

static inline const GError *trial_error(const trial *self)
{
    return self->source.error ? self->source.error : self->followup.error;
}

static inline const prediction *run_answers(const subject_run *run)
{
    return g_bytes_get_data(run->answers, NULL);
}
