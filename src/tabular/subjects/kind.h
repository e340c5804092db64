/* A kind of subject is one file and one row in learner.c. For this folder only. */
#pragma once

#include <instar/instar.h>

#include "base/process.h"
#include "base/scratch.h"
#include "tabular/subjects/learner.h"

typedef struct {
    const char *key;       /* Its key under `subject:`. */
    const char *extra_key; /* "params", "options" or NULL. */

    /* Checks the values of the two keys, and sets the spec's name and arguments. */
    gboolean (*read)(learner_spec *spec, const config_node *value, const config_node *extra, GError **error);

    /* Sets the traits. */
    gboolean (*start)(learner *running, const data_table *source, GError **error);

    gboolean (*run)(learner *running, unsigned thread, const learner_task *task, prediction *out,
                    GError **error);
} learner_kind;

extern const learner_kind learner_builtin, learner_sklearn, learner_python, learner_weka, learner_command,
    learner_callback;

struct learner_spec {
    const learner_kind *kind;
    char *name;
    char **arguments; /* A command, or what an adapter is told to load. */
    char *position;   /* "FILE:LINE:COLUMN: ", for mistakes that show only once the subject starts. */
    char *folder;
    double timeout;
    uint64_t seed;
    gint64 neighbors; /* As declared, or 0. */
};

/* For a subject that cannot be asked for its settings, `params` may declare k for the tie screen. */
gboolean learner_spec_read_declared(learner_spec *spec, const config_node *params, GError **error);

/* For qsort and bsearch, on doubles that are not NaN. */
static inline int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

typedef struct learner_adapter learner_adapter;

struct learner {
    const learner_spec *spec;
    learner_traits traits;
    json_t *description; /* Owns what the traits point to. */
    unsigned n_threads;
    char *folder;
    double timeout;
    size_t memory_limit;
    const instar_options *host; /* NULL but for a callback. */
    scratch_folder *scratch;    /* NULL but for a command. */
    learner_adapter *adapter;   /* NULL without an adapter. */
};
