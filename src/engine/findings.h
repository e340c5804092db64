/* All that one command found, and the exit code that follows from it. */
#pragma once

#include "engine/outcome.h"

typedef enum {
    EXIT_PASSED = 0,
    EXIT_FAILED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_NOTHING_SHOWN = 3,
} exit_code;

typedef struct {
    const char *kind; /* Static: "metamorphic", "run", "differential" or "mutation". */
    char *name;
    char *heading;       /* Of the console block; the kind in capitals unless replaced. */
    GPtrArray *outcomes; /* outcome */
    GPtrArray *notes;    /* Texts for the user that concern no single outcome. */
    GString *overview;   /* Unless empty, what the console shows of the runs, in place of outcomes. */
    json_t *runs;
    json_t *extra;        /* Further top-level fields of the JSON report. */
    size_t n_runs;        /* Trainings, shrinking apart. */
    double slowest_run;   /* Seconds of the longest wait that a timeout bounds; 0 if nobody measured it. */
    gboolean is_brief;    /* The console folds the outcomes that need no attention. */
    gboolean timed_out;   /* The subject did so before any case could start. */
    const char *withheld; /* Static. Unless NULL, why a control keeps the run from passing. */
} findings;

findings *findings_new(const char *kind, const char *name);
void findings_free(findings *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(findings, findings_free)

/* Appends a new outcome, which `found` owns. */
outcome *findings_add(findings *found, const char *relation, const char *name);
void findings_note(findings *found, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* What was tested, for the report. Takes `settings`. */
void findings_set_setup(findings *found, const char *subject, const char *data, gint64 seed,
                        json_t *settings);

size_t findings_count(const findings *found, outcome_status status);

/* The outcomes; or, of `instar run`, an outcome for each run. Unref the array. */
GPtrArray *findings_verdicts(const findings *found);

/* Of the required relations that apply, and so are no SKIP, how many are a PASS, a FAIL or a WARN. The
 * general ones are left out where they would make up for too few of the others. */
typedef struct {
    size_t n_required, n_judged;
} relation_coverage;

relation_coverage findings_coverage(const findings *found);

/* Why the findings are no pass, though none is a FAIL or an ERROR; NULL if they are one. Free with g_free. */
char *findings_shortfall(const findings *found);

/* What this outcome alone does to the exit code; EXIT_PASSED when it does nothing. */
exit_code outcome_exit_code(const outcome *result, gboolean strict);
exit_code findings_exit_code(const findings *found, gboolean strict);
