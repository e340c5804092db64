/* A tabular subject: training rows and test rows in, one answer a test row out. Each kind is one file,
 * and one row in registry.c. */
#pragma once

#include "data/tables/table.h"
#include "tabular/answers.h"
#include "tabular/task.h"
#include "tabular/usage.h"

typedef struct {
    uint32_t label; /* An index into the training table's classes, or LABEL_ABSTAINED. */
    uint32_t tie;
} prediction;

typedef struct {
    const data_table *train, *test; /* With the same columns. */
    const double *weights;          /* One a training row, or NULL. */
    gboolean labels_as_text;        /* Even if they all look like integers. */
    task_kind kind;
    const char *usage;
    model_use model;
    output_writer *output; /* For the subject to add scores and texts to. */
} learner_task;

typedef struct learner learner;
typedef struct learner_spec learner_spec;

typedef struct {
    /* Its name is the key under `subject:` and, with a `flag_argument`, a flag of `instar check`. Its `start`
     * sets the learner's traits, and its `run` is learner_run. */
    subject_def base;
    const char *flag_argument;
    gboolean takes_list;   /* The key's value is a list of words. */
    const char *extra_key; /* "params", "options" or NULL. */

    /* Checks the values of the two keys, and sets the spec's name and arguments. */
    gboolean (*read)(learner_spec *spec, const config_node *value, const config_node *extra, GError **error);

    /* Fits a fresh model and fills one prediction a test row. `thread` is the pool's index of the caller. */
    gboolean (*fit_predict)(learner *running, unsigned thread, const learner_task *task, prediction *out,
                            GError **error);
} learner_def;

extern const learner_def *const all_learners[]; /* Ends with NULL. */

/* What the config says to run. Read-only, so threads share it. */
struct learner_spec {
    const learner_def *def;
    char *name;       /* Such as "sklearn.svm.SVC". */
    char **arguments; /* A command, or what an adapter is told to load. */
    char *position;   /* "FILE:LINE:COLUMN: ", for mistakes that show only once the subject starts. */
    char *folder;
    double timeout;
    uint64_t seed;
    gint64 neighbors; /* As declared, or 0. */
    task_kind task;   /* As declared, or TASK_UNKNOWN. */
    /* A Python subject then gets the global random generators seeded before each fit, and is spared the new
     * categories that it refuses. */
    gboolean is_default_suite;
};

static inline gboolean subject_is_trained(const learner_spec *spec)
{
    return (spec->def->base.capabilities & SUBJECT_IS_TRAINED) != 0;
}

/* Reads `subject:`. `folder` is the config's, and `timeout` its seconds for one run. */
learner_spec *learner_spec_read(const config_node *subject, const char *folder, double timeout, uint64_t seed,
                                GError **error);
json_t *learner_spec_schema(void);
void learner_spec_free(learner_spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(learner_spec, learner_spec_free)

/* For a subject that cannot be asked for its settings, `params` may declare k for the tie screen. */
gboolean learner_spec_read_declared(learner_spec *spec, const config_node *params, GError **error);

/* What the started subject says of itself, beside its capabilities. Of a pipeline, the first three describe
 * its final estimator. */
typedef struct {
    const char *class_name; /* "id3" for the built-in one; a Python or Java class; NULL for a command. */
    const json_t *settings; /* An estimator's resolved parameters, or Weka's options. */
    const json_t *changed_settings; /* The names of those that are not at their defaults; may be NULL. */
    gboolean has_earlier_steps;
    const json_t *steps; /* The class_name and settings of each step, the last one last; may be NULL. */
    task_kind task;
    const json_t *classes;  /* The labels that a trained model gives; may be NULL. */
    gboolean needs_filling; /* The table has missing numbers, which it refuses: see learner_fill_missing. */
    gboolean gets_category_dtype; /* Its frames have pandas' `category` columns. */
    const char *remark;           /* For the report; NULL or empty for none. */
} learner_traits;

struct learner {
    test_subject base;
    const learner_spec *spec;
    const data_table *table; /* The user's whole table, by which adapters decide how to prepare values. */
    double timeout;
    learner_traits traits;
    json_t *description; /* Owns what the traits point to. */
};

/* Never NULL, even with an error. That is ERROR_INPUT for a class that does not exist or a parameter that it
 * refuses; else ERROR_SUBJECT or ERROR_TIMEOUT. The arguments must outlive the learner. */
learner *learner_start(const learner_spec *spec, const data_table *table, const test_options *options,
                       GError **error);
void learner_stop(learner *running); /* Leaves no process or file behind. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(learner, learner_stop)

/* Hands a problem to `fit_predict`, and makes an output of the predictions. */
output_writer *learner_run(test_subject *subject, const test_input *input, run_context *context,
                           GError **error);

/* Replaces each missing number of `table` with its column's median in `source`, which may be the same table.
 * Do it before any relation is applied: a value worked out for each run would differ between a source and its
 * follow-up, and cause violations of its own. */
void learner_fill_missing(data_table *table, const data_table *source);

/* For qsort and bsearch, on doubles that are not NaN. */
static inline int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}
