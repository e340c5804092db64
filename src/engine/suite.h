/* A checked config, ready to run. Each kind of subject embeds this as its first member. */
#pragma once

#include "config/config.h"
#include "engine/findings.h"
#include "exec/plan.h"

/* What the command line adds to a config. */
typedef struct {
    gboolean has_seed;
    gint64 seed;
    char **only;         /* Patterns for selection_choose, or NULL. */
    thread_pool *pool;   /* For loading data; may be NULL. */
    progress *bar;       /* For downloads; may be NULL. */
    fingerprint *inputs; /* Gets the data that is in no file that the config names; may be NULL. */
} suite_options;

typedef struct {
    const executor *executor;
    const char *output_folder;  /* For counterexamples. NULL: failures are neither shrunk nor saved. */
    const char *subject_folder; /* Replaces the config's folder as an outside subject's home, unless NULL. */
    double timeout;             /* Seconds for one run of an outside subject; 0 keeps the config's. */
    size_t memory_limit;        /* Bytes for an outside subject; 0 is no limit. */
    const void *host;           /* The instar_options of a program that is itself the subject, or NULL. */

    /* Set for a mutant, which is worth no more runs once one has timed out, or crashed on untransformed
     * input. Cases that never ran are CASE_NOT_JUDGED, with digests of 0. */
    gboolean give_up_early;

    /* Whether case records need a `firm_digest`, which may cost a search for ties in every run. */
    gboolean wants_firm_digests;

    /* Unless NULL, asked once the cases of outcome `index` have run; TRUE lets the suite leave out the rest.
     */
    gboolean (*has_seen_enough)(size_t index, const outcome *judged, const void *data);
    const void *data;
} check_options;

typedef struct suite suite;
struct suite {
    const char *name;

    /* The plan, for --dry-run. */
    void (*describe)(const suite *self, GString *out);

    /* Plans, executes and judges. A subject that cannot run gives ERROR outcomes, and so does Ctrl-C for
     * what had not finished. NULL, with ERROR_INPUT, only for a mistake in the config that could not be seen
     * before the subject started. May be called many times, and on several threads at once. */
    findings *(*check)(const suite *self, const check_options *options, GError **error);

    void (*free)(suite *self);
};

static inline void suite_free(suite *self)
{
    if (self)
        self->free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(suite, suite_free)
