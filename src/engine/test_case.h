/* One case of a check: some runs of the subject, and how their outputs compare. */
#pragma once

#include "engine/check.h"
#include "engine/runner.h"

typedef enum {
    CASE_PENDING,
    CASE_HELD,
    CASE_VIOLATED,
    CASE_CRASHED, /* A follow-up did, though the sources ran. That is a violation too. */
    CASE_UNCLEAR, /* It ran, but shows nothing. */
    CASE_SKIPPED, /* The change could not be made, or left nothing to compare. */
    CASE_ERROR,   /* A source did not run, a run timed out, or an output lacks what is to be compared. */
    N_CASE_RESULTS,
} case_result;

/* For a comparator that goes row by row. */
typedef struct {
    size_t compared, violating;
    size_t excused;   /* Rows that may rightly have either answer. */
    size_t open;      /* Of those, the ones that the input itself leaves open, whatever the subject says. */
    size_t abstained; /* Rows without an answer. */
    size_t skipped;   /* Rows of a case that was skipped. */
} row_counts;

/* What is to be tested, as each kind of subject hands it to the engine. */
typedef struct test_plan test_plan;
struct test_plan {
    const char *name, *folder; /* Of the config. */
    const GPtrArray *checks;
    test_subject *subject;

    /* The inputs, such as the splits of a table, that cases start from if their check has no base. */
    size_t n_samples;
    test_input *(*draw_sample)(const test_plan *self, size_t index);
    void (*observe_sample)(const test_plan *self, const subject_run *source); /* May be NULL. */

    gint64 deadline;  /* On the monotonic clock. Unless 0, no further case starts after it. */
    size_t wave_size; /* How many cases may be in memory at once. It changes no result. */
    void *context;    /* For the methods. */
};

/* Flags that stop the runs of one check after a timeout. */
typedef struct {
    gint moderate, extreme;
} stop_flags;

struct test_case {
    const test_plan *plan;
    const check *check;
    const runner *runner;
    stop_flags *stop; /* May be NULL. */
    size_t index, sample;
    const test_input *base; /* What the steps are applied to, and what shrinking cuts down. */
    gboolean owns_base;
    relation_step *steps;
    size_t n_steps;

    subject_run *runs;
    size_t n_runs;
    void *state; /* The method's. */
    GDestroyNotify free_state;

    case_result result;
    const char *reason;  /* Static: why it was skipped or is unclear, or which kind of violation it is. */
    const GError *error; /* Of the run that made it CASE_CRASHED or CASE_ERROR; may be NULL. */
    char *excuse;        /* Unless NULL, why this violation is only a WARN. */
    row_counts rows;
    size_t culprit;   /* 1 + the test row on which a violation shows, or 0. Shrinking tries it alone. */
    outcome *account; /* What a check of one case will report. Its status is left to the verdict. */
};

void test_case_clear(test_case *self);

/* Takes the cases from their steps to their results. */
void test_cases_run(runner *means, test_case *cases, size_t n_cases);

/* A finished case on its own, for shrinking. Copies the steps, and with `owns_base` takes the base. */
test_case *test_case_try(runner *means, const test_plan *setup, const check *source, const test_input *base,
                         gboolean owns_base, const relation_step *steps, size_t n_steps);
void test_case_free(test_case *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(test_case, test_case_free)

static inline gboolean test_case_is_violation(const test_case *self)
{
    return self->result == CASE_VIOLATED || self->result == CASE_CRASHED;
}

/* For methods */

/* Its subject defaults to the plan's. The pointer lasts until the next run is added. */
subject_run *test_case_add_run(test_case *self, subject_run run);

outcome *test_case_account(test_case *self);

/* Sets the result, and the detail of the account. */
void test_case_conclude(test_case *self, case_result result, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Makes a case that held unclear, and adds ", but <reason>" to its detail. */
void test_case_doubt(test_case *self, const char *reason);
