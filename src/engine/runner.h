/* Runs subjects on inputs. Equal runs are done once, and one that crashes gets a second try. */
#pragma once

#include "engine/subject.h"

typedef enum {
    RUN_SOURCE,   /* If it fails, its case is an ERROR. */
    RUN_FOLLOWUP, /* If it crashes though the sources ran, that is a violation. */
    RUN_PROBE,    /* It asks about the subject. What its failure means is left to the comparator. */
} run_role;

/* One training. Once executed, it has an output or an error. */
typedef struct {
    test_subject *subject;
    test_input *input;
    run_role role;
    const char *label;       /* Names it in messages; may be NULL. */
    gboolean owns_input;     /* It is freed with the run. */
    gboolean fresh;          /* Never shared with an equal run. */
    gboolean kept;           /* Its result also serves equal runs of later waves. */
    gboolean trains_nothing; /* It uses a model that is there already, so it is not counted. */
    gboolean may_stall;      /* Its input is so extreme that a timeout counts as a crash. */
    gint *stop_flag;         /* May be NULL. A timeout sets it, and runs that share it then do not start. */

    double seconds; /* That this process spent on it; 0 if an equal run stood in. */
    GBytes *output;
    GError *error; /* ERROR_INTERRUPTED for a run that never started. */
} subject_run;

void subject_run_clear(subject_run *run);

static inline gboolean subject_run_is_done(const subject_run *run)
{
    return run->output || run->error;
}

/* If the run worked only at its second try, how the first failed. Else NULL. */
const char *subject_run_first_crash(const subject_run *run);

typedef struct {
    executor means;
    const char
        *label; /* Each call shows the progress bar under this label. NULL leaves that to the caller. */
    gboolean retries, fails_fast;
    GHashTable *kept;   /* The kept runs, by name. */
    gboolean read_only; /* It adds none to `kept`, so that threads may share those. */

    size_t n_runs;   /* Trainings so far. */
    gint slowest_ms; /* Of those that this process did. */
    gint any_worked, stopped;
} runner;

runner runner_new(const test_options *options);
void runner_clear(runner *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(runner, runner_clear)

/* For runs on the side, such as shrinking's: they are not counted, journaled or kept. */
runner runner_aside(const runner *self);

/* Gives the run the result of an equal one that was kept, if there is one. */
void runner_recall(const runner *self, subject_run *run);

/* Executes the runs in parallel. */
void runner_execute(runner *self, subject_run *const *runs, size_t n_runs);
