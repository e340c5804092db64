/* A classifier under test: training rows and test rows in, one label a test row out. */
#pragma once

#include "data/tables/table.h"
#include "engine/suite.h"

#define PREDICTION_ABSTAINED UINT32_MAX

/* Bits of a prediction's `tie`. */
enum {
    TIE_MARKED = 1, /* The subject says so, or its two best scores are too close to tell apart. */
    TIE_UNCONVERGED =
        2,            /* Its solver stopped short, so any change to the training rows may move the answer. */
    TIE_SCREENED = 4, /* Found from the data, never by the subject. */
    /* With TIE_MARKED: its best scores are not equal within rounding. The row is a tie only through the
     * solver's tolerance, an SVM's cyclic vote or a kNN's equal distances. */
    TIE_BY_TOLERANCE = 8,
    /* Without TIE_MARKED: the row is no tie, but its two best scores are within about 0.01. */
    TIE_NEARLY = 16,
};
#define LEARNER_WEKA_JAR "/usr/share/java/weka.jar" /* Debian's. */

typedef struct {
    uint32_t label; /* An index into the training table's classes, or PREDICTION_ABSTAINED. */
    uint32_t tie;
} prediction;

typedef struct {
    const data_table *train, *test; /* With the same columns. */
    const double *weights;          /* One a training row, or NULL. */
    gboolean labels_as_text;        /* Even if they all look like integers. */
} learner_task;

/* What the config says to run. Read-only, so threads share it. */
typedef struct learner_spec learner_spec;

/* Reads `subject:`. `folder` is the config's, and `timeout` its seconds for one run. */
learner_spec *learner_spec_read(const config_node *subject, const char *folder, double timeout, uint64_t seed,
                                GError **error);
json_t *learner_spec_schema(void);
void learner_spec_free(learner_spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(learner_spec, learner_spec_free)

/* Such as "sklearn.svm.SVC". */
const char *learner_spec_name(const learner_spec *spec);

/* Where it runs; NULL for one in this process. */
const char *learner_spec_folder(const learner_spec *spec);

/* What the started subject says of itself. For a pipeline, the class and the settings are those of its final
 * estimator, and the settings also hold the other steps' "...class_weight" entries. */
typedef struct {
    const char *class_name; /* "id3" for the built-in one; a Python or Java class; NULL for a command. */
    const json_t *settings; /* An estimator's resolved parameters, or Weka's options; never NULL. */
    const json_t *changed_settings; /* The names of those that differ from the defaults; NULL if unknown. */
    gboolean has_earlier_steps;     /* It is a pipeline, and other steps come before the final estimator. */
    gboolean takes_weights;
    gboolean reports_ties;  /* Through score margins or marks. Unknown, so FALSE, for a command. */
    gboolean needs_filling; /* The source has missing numbers, which it refuses: see learner_fill_missing. */
    const char *remark;     /* For the report; NULL or empty for none. */
} learner_traits;

/* Replaces each missing number of `table` with its column's median in `source`, which may be the same table.
 * Do it before any relation is applied: a value worked out for each run would differ between a source and its
 * follow-up, and cause violations of its own. */
void learner_fill_missing(data_table *table, const data_table *source);

/* A running subject, with one worker for each thread that uses it. */
typedef struct learner learner;

/* ERROR_INPUT for a class that does not exist or a parameter that it refuses; else ERROR_SUBJECT or
 * ERROR_TIMEOUT. `source` is the user's whole table, by which adapters decide how to prepare values. */
learner *learner_start(const learner_spec *spec, const data_table *source, const check_options *options,
                       GError **error);
void learner_stop(learner *running); /* Leaves no process or file behind. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(learner, learner_stop)

const learner_traits *learner_get_traits(const learner *running);

/* Fits a fresh model and fills one prediction a test row. `thread` is the pool's index of the caller.
 * ERROR_SUBJECT: it crashed, refused or answered nonsense; the message has the cause and its last stderr
 * lines. Also ERROR_TIMEOUT, ERROR_INTERRUPTED and ERROR_SYSTEM. The learner stays usable after any of them.
 */
gboolean learner_run(learner *running, unsigned thread, const learner_task *task, prediction *out,
                     GError **error);
