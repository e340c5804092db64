/* A probe is a relation written as a plain function: it trains, looks, and decides what to train next.
 *
 * Runs are done in batches, outside of it. So a probe that asks for a run which is not done yet is left by
 * longjmp, and called again from the top once that run is there. Its verdict leaves it in the same way. It
 * must therefore ask for the same runs each time, and own nothing: use the arena, and no g_autoptr. */
#pragma once

#include <setjmp.h>

#include "federated/cases/compared_runs.h"
#include "federated/probes/probe_data.h"
#include "federated/probes/vector.h"

struct probe {
    federated_case *runs;
    const run_spec *base; /* The config's own run. */
    const probe_data *data;
    GPtrArray *arena; /* Freed after each call. */
    jmp_buf exit;

    /* Results that many steps need, each worked out once a call. */
    size_t row_factor;
    double rate_unit; /* Unless 0, every recipe's rate is multiplied by it. */
    gboolean needs_client_zero;
    const struct controls *controls;
    const struct lone_step *lone;
    const struct learning *learning;
    const struct test_error *error;
};

/* The method of every relation that has a probe. */
extern const case_method probed_runs;

/* Calls a probe on a case of another method. It ends as a comparator does: with a result, or with runs added.
 */
void probe_call(federated_case *runs, const run_spec *base, void (*function)(probe *self));

/* The training of a spec from the case's own scenario. FALSE if the program stopped; *failure then says how.
 */
gboolean probe_train(probe *self, const run_spec *spec, gboolean is_fresh, snapshot *model,
                     const char **failure);

G_GNUC_NORETURN void probe_conclude(probe *self, case_result result, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Ends the probe as an ERROR, over the failure of one of its runs. */
G_GNUC_NORETURN void probe_error(probe *self, const char *failure, const char *advice);

#define PROBE_PASS(self, ...) probe_conclude(self, CASE_HELD, __VA_ARGS__)
#define PROBE_FAIL(self, ...) probe_conclude(self, CASE_VIOLATED, __VA_ARGS__)
#define PROBE_SKIP(self, ...) probe_conclude(self, CASE_SKIPPED, __VA_ARGS__)    /* It does not apply. */
#define PROBE_UNCLEAR(self, ...) probe_conclude(self, CASE_UNCLEAR, __VA_ARGS__) /* It ran, in vain. */

/* The same measurement reads well either way. */
#define PROBE_JUDGE(self, holds, ...) probe_conclude(self, (holds) ? CASE_HELD : CASE_VIOLATED, __VA_ARGS__)
#define TRAIT_JUDGE(self, is_found, ...) PROBE_JUDGE(self, !(is_found), __VA_ARGS__)

/* Each result lives in the arena. */
void *probe_alloc(probe *self, size_t size); /* Zeroed. */
void *probe_copy(probe *self, const void *block, size_t size);
const char *probe_text(probe *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *probe_list(probe *self, const double *numbers, size_t count); /* "0.25, 0.75" */

/* Whether testing.traits lists it. */
gboolean probe_intends(const probe *self, const char *trait);

static inline gboolean probe_is_of_own_code(const probe *self)
{
    return run_spec_can(self->base, SUBJECT_OWNS_MODEL);
}

/* A table or raw arrays. Their models may have a handful of weights, and their values any scale. */
static inline gboolean probe_is_on_rows(const probe *self)
{
    return self->data->source->form != FORM_IMAGES;
}

/* The client_lr that a recipe's rate stands for. */
static inline double probe_true_rate(const probe *self, double rate)
{
    return self->rate_unit ? rate * self->rate_unit : rate;
}

static inline gboolean is_near(double value, double wanted, double share)
{
    return fabs(value - wanted) <= share * fabs(wanted);
}

/* Skips the probe if the config's strategy is known to lack the property. */
void require_property(probe *self, run_property property);

/* The start of a federated_relation that has a probe. */
#define PROBED(title, function, promise) \
    .base.name = (title), .base.summary = (promise), .base.method = &probed_runs, .probe = (function)
#define TRAIT(title, function, symptom) PROBED(title, function, symptom), .is_trait = TRUE
