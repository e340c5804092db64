/* The code under test: it turns an input into an output. Each kind of subject has its own definitions, which
 * start with a subject_def. */
#pragma once

#include "engine/input.h"
#include "engine/suite.h"

/* What a subject can do. Other code asks about these, and never for a subject's name. */
typedef enum {
    SUBJECT_BUILT_IN = 1 << 0,     /* Instar's own: known to learn and to repeat itself. */
    SUBJECT_IN_HOST = 1 << 1,      /* A function of the program that links libinstar. */
    SUBJECT_OWNS_MODEL = 1 << 2,   /* It brings its own model and metrics, of which we know nothing. */
    SUBJECT_WEIGHS_ROWS = 1 << 3,  /* It takes a weight for each training row. */
    SUBJECT_GIVES_SCORES = 1 << 4, /* So it can tell which of its answers were undecided. */
    SUBJECT_TAKES_TEXT_LABELS = 1 << 5,
    SUBJECT_KEEPS_MODEL = 1 << 6,       /* Its fitted model is an object that can be put to several uses. */
    SUBJECT_TAKES_FRAMES = 1 << 7,      /* Its rows come with an index and named columns. */
    SUBJECT_TAKES_NEW_VALUES = 1 << 8,  /* It can be handed a category that was never declared. */
    SUBJECT_DROPS_NEW_COLUMNS = 1 << 9, /* A column that the table lacks cannot matter to it. */
    SUBJECT_GIVES_PROBABILITIES = 1 << 10,
    SUBJECT_IS_TRAINED = 1 << 11, /* It is never fitted. */
    SUBJECT_OWNS_DATA = 1 << 12,  /* We give it no rows, and see only its messages. */
    SUBJECT_IS_SPARED = 1 << 13,  /* It is not asked about a category that training lacks. */
} subject_capability;

typedef struct test_subject test_subject;

typedef struct {
    const char *name, *summary;
    unsigned capabilities; /* Those that are known before it starts. */

    /* What its results depend on beside the config, for --resume to compare. */
    gboolean uses_python;
    const char *program, *library, *path_variable;

    /* May add capabilities and set `state`. ERROR_INPUT is for a mistake in the config that shows only now,
     * here or in `run`. `start` and `stop` may be NULL. */
    gboolean (*start)(test_subject *self, GError **error);
    void (*stop)(test_subject *self); /* Also called after a failed start. */
    /* One training, from scratch. Called on many threads at once. ERROR_SUBJECT: it crashed, refused or
     * answered nonsense. The subject stays usable after any error. */
    output_writer *(*run)(test_subject *self, const test_input *input, run_context *context, GError **error);
} subject_def;

/* A started subject. */
struct test_subject {
    const subject_def *def;
    unsigned capabilities;
    const char *folder; /* Where an outside program runs. */
    const test_options *options;
    void *state;
};

static inline gboolean subject_can(const test_subject *self, unsigned capabilities)
{
    return (self->capabilities & capabilities) == capabilities;
}

static inline unsigned subject_n_threads(const test_subject *self)
{
    return thread_pool_size(self->options->executor->pool);
}

/* Seconds for one run, given the config's. */
static inline double subject_timeout(const test_subject *self, double configured)
{
    return self->options->timeout > 0 ? self->options->timeout : configured;
}

/* Fills in `self` and starts it. `folder` is the config's. It and `options` must outlast subject_stop, which
 * is due even after a failure. */
gboolean subject_start(test_subject *self, const subject_def *def, const char *folder,
                       const test_options *options, GError **error);
void subject_stop(test_subject *self);

/* Which of these capabilities it lacks, as a reason to skip a relation; NULL if it has them all. */
const char *subject_lacks(const test_subject *self, unsigned capabilities);
