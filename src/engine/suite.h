/* A checked config, ready to run. Each kind of subject has its own struct, which starts with a suite. */
#pragma once

#include "config/config.h"
#include "engine/findings.h"
#include "exec/batch.h"

/* What the command line adds to a config. */
typedef struct {
    gboolean has_seed;
    gint64 seed;
    char **only, **skip; /* Patterns that choose relations, or NULL. */
    char **traits;       /* In place of testing.traits, unless NULL. */
    thread_pool *pool;   /* For loading data; may be NULL. */
    progress *bar;       /* For downloads; may be NULL. */
    fingerprint *inputs; /* Gets the data that is in no file that the config names; may be NULL. */
} suite_options;

struct test_case;

/* How to run a suite. */
typedef struct {
    const executor *executor;
    const char *output_folder;  /* For counterexamples. NULL: failures are neither shrunk nor saved. */
    const char *subject_folder; /* Replaces the config's folder as an outside subject's home, unless NULL. */
    double timeout;             /* Seconds for one run of an outside subject; 0 keeps the config's. */
    size_t memory_limit;        /* Bytes for an outside subject; 0 is no limit. */
    const void *host;           /* The instar_options of a program that is itself the subject, or NULL. */

    gboolean fails_fast;      /* Start no more runs once one has timed out, or the very first has crashed. */
    gboolean trusts_learning; /* Leave out the controls that could only withhold a PASS. */

    /* Unless NULL, it is shown each finished case. Once it has returned FALSE, no further wave starts. */
    gboolean (*observe)(const struct test_case *finished, void *observer);
    void *observer;
} test_options;

typedef struct suite suite;
struct suite {
    const char *name;

    /* The plan, for --dry-run. */
    void (*describe)(const suite *self, GString *out);

    /* Starts the subject and tests it. A subject that cannot run gives ERROR outcomes, and so does Ctrl-C for
     * what had not finished. NULL, with ERROR_INPUT, only for a mistake in the config that could not be seen
     * before the subject started. May be called many times, and on several threads at once. */
    findings *(*test)(const suite *self, const test_options *options, GError **error);

    void (*free)(suite *self);
};

static inline void suite_free(suite *self)
{
    if (self)
        self->free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(suite, suite_free)
