#include "engine/replay.h"

#include "federated/cases/compared_runs.h"
#include "federated/counterexamples/saved_runs.h"
#include "federated/suite.h"

enum { REPEATS_OF_EQUAL_RUNS = 3 };

typedef struct {
    replay_suite base;
    saved_runs runs;
} federated_replay;

static void describe(const suite *base, GString *out)
{
    const federated_replay *self = (const federated_replay *)base;
    g_string_append_printf(out, "Replay %s. ", self->base.saved->relation);
    requests_describe(self->runs.setup, out);
}

static findings *test(const suite *base, const test_options *options, GError **error)
{
    const federated_replay *self = (const federated_replay *)base;
    const run_design *planned = self->runs.planned;
    g_autoptr(GHashTable) frameworks = requests_start_frameworks(self->runs.setup, NULL, options, error);
    if (!frameworks)
        return NULL;
    test_subject *subject = g_hash_table_lookup(frameworks, case_point_at(planned, 0)->specs[0]->framework);
    return replay_run(&self->base, subject, NULL,
                      &(federated_context){ self->runs.setup, frameworks, .checks_learning = TRUE },
                      case_point_at(planned, 1)->fresh ? REPEATS_OF_EQUAL_RUNS : 1, error);
}

static void free_suite(suite *base)
{
    federated_replay *self = (federated_replay *)base;
    replay_suite_clear(&self->base);
    run_design_free(self->runs.planned);
    scenario_free(self->runs.setup);
    config_free(self->runs.file);
    labelled_data_free(self->runs.data);
    g_free(self);
}

suite *federated_replay_new(counterexample *saved, GError **error)
{
    federated_replay *self = g_new0(federated_replay, 1);
    g_autoptr(suite) base = &self->base.base;
    *base = (suite){ .describe = describe, .test = test, .free = free_suite };
    replay_suite_init(&self->base, saved);
    if (!saved_runs_load(&self->runs, saved, error))
        return NULL;
    run_design *planned = self->runs.planned;
    run_design_request(planned);
    replay_add_check(&self->base, (const relation_def *const *)planned->steps->pdata, planned->steps->len)
        ->settings = planned;
    return g_steal_pointer(&base);
}
