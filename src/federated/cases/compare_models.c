/* Compares runs by all the weights. */
#include "base/text_table.h"
#include "engine/compare.h"
#include "federated/cases/compared_runs.h"

/* A knob has to move the model this many times as far as chance does. */
enum { CLEAR_OF_CHANCE = 10 };

typedef struct {
    size_t a, b, repeat;
    array_difference difference;
} comparison;

static comparison compare(const federated_case *self, size_t a, size_t b, size_t repeat)
{
    return (comparison){ a, b, repeat,
                         compare_arrays(&training_at(self, a, repeat)->model.weights,
                                        &training_at(self, b, repeat)->model.weights,
                                        self->planned->tolerance) };
}

static gboolean is_worse(const run_design *planned, const array_difference *candidate,
                         const array_difference *worst)
{
    if (isnan(worst->largest) || isnan(candidate->largest))
        return !isnan(worst->largest);
    if (candidate->largest == worst->largest)
        return worst->same_bits && !candidate->same_bits && planned->rule != RULE_DIFFERS;
    return (candidate->largest > worst->largest) == (planned->rule != RULE_DIFFERS);
}

static gboolean are_compared(const run_design *planned, size_t a, size_t b)
{
    if (!planned->parameter)
        return a % 2 == 0 && b == a + 1;
    return !case_point_at(planned, a)->duplicate && !case_point_at(planned, b)->duplicate;
}

/* The comparison that comes nearest to breaking the rule, or breaks it most. */
static comparison find_worst(const federated_case *self)
{
    const run_design *planned = self->planned;
    comparison worst = { 0 };
    for (size_t a = 0; a < planned->points->len; a++)
        for (size_t b = a + 1; b < planned->points->len; b++)
            for (size_t repeat = 0; repeat < planned->n_repeats && are_compared(planned, a, b); repeat++) {
                const comparison candidate = compare(self, a, b, repeat);
                if (worst.b == 0 || is_worse(planned, &candidate.difference, &worst.difference))
                    worst = candidate;
            }
    return worst;
}

static void show_models(federated_case *self)
{
    const run_design *planned = self->planned;
    g_autoptr(text_table) table = text_table_new();
    text_table_cell(table, "%s", planned->parameter ? planned->parameter : "run");
    text_table_cell(table, "model");
    text_table_cell(table, "largest difference");
    text_table_end_row(table);
    json_t *hashes = json_array();
    for (guint i = 0; i < planned->points->len; i++) {
        const case_point *point = case_point_at(planned, i);
        const char *sha256 = snapshot_sha256(&training_at(self, i, 0)->model);
        const size_t source = run_design_source_of(planned, i);
        json_array_append_new(hashes, json_string(sha256));
        if (i == source && i > 0 && g_str_equal(sha256, snapshot_sha256(&training_at(self, i - 2, 0)->model)))
            continue;
        g_autofree char *written = point->value ? node_to_text(point->value) : g_strdup(point->label);
        text_table_cell(table, "%s", written);
        text_table_cell(table, "%.12s", sha256);
        if (i != source)
            text_table_cell(table, "%.3g", compare(self, source, i, 0).difference.largest);
        text_table_end_row(table);
    }
    text_table_print(table, "", self->judged->account->display);
    json_object_set_new(self->judged->account->evidence, METRIC_MODEL, hashes);
}

static void judge_difference(const federated_case *self, const comparison *worst, const char *between)
{
    const run_design *planned = self->planned;
    const double least = worst->difference.largest;
    if (least <= planned->tolerance) {
        test_case_conclude(self->judged, CASE_VIOLATED,
                           "the models do not differ %s: no weight moves by more than %.3g", between, least);
        return;
    }
    test_case_conclude(self->judged, CASE_HELD, "the models differ, by at least %.3g", least);
    for (size_t repeat = 0; planned->reference.specs && repeat < planned->n_repeats; repeat++) {
        const double chance = compare(self, 0, planned->points->len, repeat).difference.largest;
        if (!(chance * CLEAR_OF_CHANCE < least))
            test_case_conclude(
                self->judged, CASE_UNCLEAR,
                "the models differ by %.3g, but two equal runs differ by %.3g; make the run repeatable",
                least, chance);
    }
}

static double furthest_move(const federated_case *self)
{
    double furthest = NAN;
    for (size_t i = 0; i < self->planned->points->len * self->planned->n_repeats; i++)
        furthest = fmax(furthest, training_of_run(self, i)->model.moved);
    return furthest;
}

/* By its tensor, if the model names them. */
static char *name_weight(const snapshot *model, size_t index)
{
    size_t offset = 0, i;
    const json_t *tensor;
    json_array_foreach (model->tensors, i, tensor) {
        const size_t size = json_integer_value(json_array_get(tensor, 1));
        if (index < offset + size)
            return g_strdup_printf("%s[%zu]", json_string_value(json_array_get(tensor, 0)), index - offset);
        offset += size;
    }
    return g_strdup_printf("weight %zu", index);
}

static char *describe_difference(const array_difference *difference, const snapshot *model)
{
    if (difference->counts[0] != difference->counts[1])
        return g_strdup_printf("one has %zu weights and the other %zu", difference->counts[0],
                               difference->counts[1]);
    g_autofree char *place = name_weight(model, difference->index);
    return g_strdup_printf("by up to %.3g, at %s; %zu of %zu weights differ, from index %zu to %zu",
                           difference->largest, place, difference->n_beyond, difference->counts[0],
                           difference->first, difference->last);
}

static void judge_sameness(const federated_case *self, const comparison *worst, const char *between)
{
    const run_design *planned = self->planned;
    const array_difference *difference = &worst->difference;
    if (difference->largest > planned->tolerance) {
        g_autofree char *how =
            describe_difference(difference, &training_at(self, worst->a, worst->repeat)->model);
        test_case_conclude(self->judged, CASE_VIOLATED, "the models differ %s: %s", between, how);
        return;
    }
    if (difference->same_bits)
        test_case_conclude(self->judged, CASE_HELD, "the same model, to the bit");
    else
        test_case_conclude(self->judged, CASE_HELD, "the same model: no weight differs by more than %.3g",
                           difference->largest);

    if (furthest_move(self) <= planned->tolerance)
        outcome_warn(self->judged->account, "no_effect",
                     "training moved no weight by more than the tolerance, so the models could "
                     "not have differed; raise client_lr, or lower the tolerance or the masks' scale");
    else if (planned->reference.specs && compare(self, 0, planned->points->len, 0).difference.largest < 1)
        outcome_warn(
            self->judged->account, "no_effect",
            "with no defense, the attack {name: outlier, params: {offset}} did not move "
            "the model either; make the command add `offset` to every weight of the target's upload");
    else
        return;
    test_case_doubt(self->judged, "that shows nothing");
}

void compare_models(federated_case *self)
{
    const run_design *planned = self->planned;
    const comparison worst = find_worst(self);
    self->shown[0] = worst.a * planned->n_repeats + worst.repeat;
    self->shown[1] = worst.b * planned->n_repeats + worst.repeat;
    /* Shrinking must not slip from one kind of violation to another. */
    self->judged->reason = isfinite(worst.difference.largest) ? "a difference" : "no comparison";
    show_models(self);
    json_object_update_new(self->judged->account->evidence,
                           json_pack("{ss,so,so,sI}", "expect", rule_name(planned->rule), "tolerance",
                                     json_from_double(planned->tolerance), "max_difference",
                                     json_from_double(worst.difference.largest), "index",
                                     (json_int_t)worst.difference.index));

    g_autoptr(GString) between = g_string_new(NULL);
    g_string_printf(between, planned->parameter ? "between %s and %s" : "between '%s' and '%s'",
                    case_point_at(planned, worst.a)->label, case_point_at(planned, worst.b)->label);
    if (planned->n_repeats > 1)
        g_string_append_printf(between, " under seed %" G_GINT64_FORMAT,
                               training_at(self, worst.a, worst.repeat)->spec->keys[KEY_SEED].integer);
    if (isnan(worst.difference.largest))
        test_case_conclude(self->judged, CASE_VIOLATED,
                           "the models cannot be compared %s: some weights are not finite", between->str);
    else if (planned->rule == RULE_DIFFERS)
        judge_difference(self, &worst, between->str);
    else
        judge_sameness(self, &worst, between->str);
    g_string_append_printf(self->judged->account->detail,
                           planned->tolerance == 0 ? " (tol=%.1f)" : " (tol=%.3g)", planned->tolerance);
}
