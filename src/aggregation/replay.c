/* `instar replay` for an aggregator's counterexample. */
#include "engine/replay.h"

#include "aggregation/pair.h"
#include "aggregation/samples.h"
#include "aggregation/suite.h"

enum { TRIES_OF_A_REPEAT = 10 };

typedef struct {
    replay_suite base;
    config *file;
    aggregator_settings settings;
} aggregator_replay;

static void describe(const suite *base, GString *out)
{
    const aggregator_replay *self = (const aggregator_replay *)base;
    g_string_append_printf(out, "Replay %s on %s.\n", self->base.saved->relation, self->settings.function);
}

static findings *test(const suite *base, const test_options *options, GError **error)
{
    const aggregator_replay *self = (const aggregator_replay *)base;
    g_autoptr(client_round) example = sample_draw(&self->settings, TRUE, 0);
    aggregator subject = { .settings = &self->settings, .example = example };
    g_autoptr(GError) start_error = NULL;
    subject_start(&subject.base, &aggregator_subject, self->base.saved->subject_folder, options,
                  &start_error);
    const int n_tries = check_control(self->base.checks->pdata[0]) ? TRIES_OF_A_REPEAT : 1;
    findings *found = replay_run(&self->base, &subject.base, start_error, NULL, n_tries, error);
    subject_stop(&subject.base);
    return found;
}

static void free_suite(suite *base)
{
    aggregator_replay *self = (aggregator_replay *)base;
    replay_suite_clear(&self->base);
    config_free(self->file);
    g_free(self);
}

static gboolean load(aggregator_replay *self, GError **error)
{
    const counterexample *saved = self->base.saved;
    const json_t *settings = json_object_get(saved->json, "config");
    const aggregator_relation *const *relation = all_aggregator_relations;
    while (*relation && !g_str_equal((*relation)->base.name, saved->relation))
        relation++;
    if (!*relation || !json_is_object(settings))
        return DAMAGED(error, saved->path, "its relation is unknown or its config is missing");
    self->file = config_from_json(settings, saved->path, saved->subject_folder, error);
    if (!self->file || !aggregator_settings_read(&self->settings, self->file->root, error))
        return FALSE;
    round_pair *pair = pair_load(saved->json);
    if (!pair)
        return DAMAGED(error, saved->path, "its rounds and what it expects do not fit together");
    pair->source->n_byzantine = self->settings.n_byzantine;
    check *added = replay_add_check(&self->base, &(const relation_def *){ &(*relation)->base }, 1);
    added->base = &pair->source->base;
    added->settings = pair;
    added->free_settings = pair_free;
    return TRUE;
}

suite *aggregator_replay_new(counterexample *saved, GError **error)
{
    aggregator_replay *self = g_new0(aggregator_replay, 1);
    g_autoptr(suite) base = &self->base.base;
    *base = (suite){ .describe = describe, .test = test, .free = free_suite };
    replay_suite_init(&self->base, saved);
    return load(self, error) ? g_steal_pointer(&base) : NULL;
}
