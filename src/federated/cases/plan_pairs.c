/* Plans a relation, or a chain of them, that changes a run in a way that should leave its model alone. */
#include "federated/cases/run_design.h"

static gboolean refuse_sweep_keys(const run_design *planned, GError **error)
{
    const item_key unused[] = { ITEM_PARAMETER, ITEM_VALUES, ITEM_EXPECT };
    for (size_t i = 0; i < G_N_ELEMENTS(unused); i++)
        if (planned->keys[unused[i]].set)
            return FAIL_AT(planned->keys[unused[i]].node, error, "%s makes its own runs, and takes no '%s'",
                           planned->relation, item_keys[unused[i]].name);
    const param_value *metric = &planned->keys[ITEM_METRIC];
    return !metric->set || g_ascii_strcasecmp(metric->text, METRIC_MODEL) == 0 ||
           FAIL_AT(metric->node, error, "%s compares the whole model; remove 'metric'", planned->relation);
}

/* NULL on an error. Sets the check's skip_reason if the step does not apply. */
static GArray *apply_step(run_design *planned, const federated_relation *def, const GArray *pairs,
                          GError **error)
{
    g_autoptr(GArray) made = g_array_new(FALSE, FALSE, sizeof(run_pair));
    g_autoptr(GString) left_out = g_string_new(NULL);
    for (guint i = 0; i < pairs->len; i++) {
        const run_pair pair = g_array_index(pairs, run_pair, i);
        g_autoptr(run_spec) spec = run_spec_read(pair.followup.settings, pair.followup.layout, error);
        if (!spec || !data_store_bind(planned->setup->store, spec, error))
            return NULL;
        pair_step step = { planned->setup->arena, planned->item, spec, made, NULL, left_out };
        def->transform(&step, pair);
        if (step.skip_reason) {
            g_free(planned->skip_reason);
            planned->skip_reason = step.skip_reason;
        }
    }
    /* A later step that suits only some of an earlier one's pairs goes on with those. */
    if (made->len && planned->skip_reason) {
        g_string_append_printf(left_out, "%ssome pairs, as %s", left_out->len ? "; " : "",
                               planned->skip_reason);
        g_clear_pointer(&planned->skip_reason, g_free);
    }
    if (made->len && left_out->len)
        g_string_append_printf(planned->remarks, "Left out: %s.\n", left_out->str);
    return g_steal_pointer(&made);
}

static gboolean add_pair(run_design *planned, const run_pair *pair, GError **error)
{
    if (!run_design_add_point(planned, (case_point){ .label = pair->source_label }, pair->source, error) ||
        !run_design_add_point(planned, (case_point){ .label = pair->followup_label }, pair->followup, error))
        return FALSE;
    if (!pair->reference.settings || planned->reference.specs)
        return TRUE;
    planned->reference.label = "the outlier with no defense";
    return case_point_resolve(&planned->reference, planned, pair->reference, error);
}

void run_design_finish_pairs(run_design *planned)
{
    for (guint i = 1; i < planned->points->len; i += 2) {
        case_point *followup = &g_array_index(planned->points, case_point, i);
        g_autofree char *before = run_spec_identity(followup[-1].specs[0], TRUE);
        g_autofree char *after = run_spec_identity(followup->specs[0], TRUE);
        followup->fresh = g_str_equal(before, after);
    }
}

gboolean plan_pairs(run_design *planned, const run_spec *base, GError **error)
{
    if (!refuse_sweep_keys(planned, error))
        return FALSE;
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(run_pair));
    const run_pair unchanged = { .source = { base->settings, base->layout },
                                 .followup = { base->settings, base->layout } };
    const run_spec *kept_base = scenario_spec(planned->setup, base->settings, base->layout, error);
    if (!kept_base)
        return FALSE;
    planned->base = request_new(kept_base, 0);
    g_array_append_val(pairs, unchanged);
    for (guint i = 0; i < planned->steps->len && !planned->skip_reason; i++) {
        const federated_relation *def = planned->steps->pdata[i];
        GArray *next = apply_step(planned, def, pairs, error);
        if (!next)
            return FALSE;
        g_array_unref(pairs);
        pairs = next;
        planned->tolerance = def->exact ? planned->tolerance : WITHIN_ROUNDING;
    }

    double allowance = 0;
    for (guint i = 0; i < pairs->len; i++) {
        allowance = fmax(allowance, g_array_index(pairs, run_pair, i).allowance);
        if (!add_pair(planned, &g_array_index(pairs, run_pair, i), error))
            return FALSE;
    }
    const param_value *tolerance = &planned->keys[ITEM_TOLERANCE];
    planned->tolerance = tolerance->set ? tolerance->real : planned->tolerance + allowance * base->n_rounds;
    run_design_finish_pairs(planned);
    return TRUE;
}
