#include "federated/scenario_suite.h"

#include "engine/tester.h"

static void describe(const suite *base, GString *out)
{
    requests_describe(((const scenario_suite *)base)->setup, out);
}

static void free_suite(suite *base)
{
    scenario_suite *self = (scenario_suite *)base;
    g_ptr_array_unref(self->checks);
    scenario_free(self->setup);
    g_free(self);
}

suite *scenario_suite_new(size_t size, const config *file, const suite_options *options, GError **error)
{
    scenario *setup = scenario_read(file, options, error);
    if (!setup)
        return NULL;
    scenario_suite *self = g_malloc0(size);
    *self = (scenario_suite){ { setup->name, describe, .free = free_suite }, setup, check_list_new() };
    return &self->base;
}

gboolean scenario_suite_test(const scenario_suite *self, const framework_def *subject,
                             const test_options *options, findings *found, GError **error)
{
    g_autoptr(GHashTable) frameworks = requests_start_frameworks(self->setup, subject, options, error);
    if (!frameworks)
        return FALSE;
    data_store_add_notes(self->setup->store, found);
    scenario_note_moves(self->setup, found);
    const gboolean checks_learning =
        !options->trusts_learning && check_list_find_control(self->checks, CONTROL_LEARNS);
    const test_plan setup = { .name = self->base.name,
                              .folder = self->setup->folder,
                              .checks = self->checks,
                              .subject = g_hash_table_lookup(frameworks, subject),
                              .wave_size = self->checks->len,
                              .context = &(federated_context){ self->setup, frameworks, checks_learning } };
    return tester_run(&setup, options, NULL, found, error);
}
