/* The relations of a subject that owns its data, and can be tested only through its messages.
 *
 * Each is a plain function, and works as a probe does (see probes/probe.h): it is left by longjmp when it
 * asks for a run that is not done yet, or reaches its verdict. So it must own nothing. */
#pragma once

#include <setjmp.h>

#include "engine/test_case.h"
#include "federated/app/run.h"
#include "federated/app/trace.h"

typedef struct {
    test_case *judged;
    const run_spec *spec;
    unsigned n_rounds; /* The most that are watched. */
    GPtrArray *traces; /* Of the case's runs; NULL until one is read. */
    GPtrArray *arena;  /* Emptied after each call. */
    jmp_buf exit;
} app_probe;

typedef struct {
    relation_def base;
    void (*probe)(app_probe *self);
    gboolean is_trait;
} app_relation;

extern const app_relation *const all_app_relations[]; /* In the report's order. Ends with NULL. */

const char *app_relation_name(size_t index); /* NULL past the last. */
const char *app_trait_name(size_t index);

/* Its checks have the run_spec as their settings. */
extern const case_method app_method;

#define APP_RELATION(title, function, promise) \
    .base.name = (title), .base.summary = (promise), .base.method = &app_method, .probe = (function)

unsigned app_rounds_watched(const run_spec *spec);
app_change app_source_change(const run_spec *spec); /* It changes nothing. */

/* NULL if the server crashed; *failure then says how. */
const app_trace *app_try(app_probe *self, app_change change, const char **failure);

/* The same, but a crash ends the probe as an ERROR. */
const app_trace *app_watch(app_probe *self, app_change change);

/* The unchanged run with its replies, in which some node trained. */
const app_trace *app_source(app_probe *self);

/* The model after a round of that run. Ends the probe as unclear if no message shows it. */
vector app_model_after(app_probe *self, unsigned round);

G_GNUC_NORETURN void app_conclude(app_probe *self, case_result result, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

#define APP_PASS(self, ...) app_conclude(self, CASE_HELD, __VA_ARGS__)
#define APP_FAIL(self, ...) app_conclude(self, CASE_VIOLATED, __VA_ARGS__)
#define APP_SKIP(self, ...) app_conclude(self, CASE_SKIPPED, __VA_ARGS__)
#define APP_UNCLEAR(self, ...) app_conclude(self, CASE_UNCLEAR, __VA_ARGS__)

/* A violation that has an innocent reading too, which `why` gives. */
#define APP_WARN(self, why, ...) ((self)->judged->excuse = g_strdup(why), APP_FAIL(self, __VA_ARGS__))

/* Sizes of perturbations: one that training might make, and one that none would. */
#define APP_NUDGE 0.1
#define APP_OUTLIER 30.0

/* A node as the app knows it. */
static inline unsigned partition_of(const app_exchange *exchange)
{
    return exchange->node - 1;
}
