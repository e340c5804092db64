#include "tabular/relations/relation.h"

#define RELATIONS(ROW) \
    ROW(relation_rerun) \
    ROW(relation_test_subset) \
    ROW(relation_shuffle_rows) \
    ROW(relation_add_constant_attribute) \
    ROW(relation_permute_attributes) \
    ROW(relation_duplicate_attribute) \
    ROW(relation_permute_labels) \
    ROW(relation_remove_class) \
    ROW(relation_rename_labels) \
    ROW(relation_rename_values) \
    ROW(relation_scale) \
    ROW(relation_affine) \
    ROW(relation_duplicate_rows) \
    ROW(relation_add_informative_attribute) \
    ROW(relation_repredict) \
    ROW(relation_duplicate_class) \
    ROW(relation_split_other_classes) \
    ROW(relation_duplicate_to_new_classes) \
    ROW(relation_remove_rows) \
    ROW(relation_label_attribute) \
    ROW(relation_weights_as_repeats) \
    ROW(relation_zero_weight) \
    ROW(relation_predict_twice) \
    ROW(relation_batch) \
    ROW(relation_batch_with_gaps) \
    ROW(relation_large_batch) \
    ROW(relation_test_index) \
    ROW(relation_column_order) \
    ROW(relation_integer_columns) \
    ROW(relation_new_category) \
    ROW(relation_pickle) \
    ROW(relation_new_process) \
    ROW(relation_inputs_unchanged) \
    ROW(relation_probabilities) \
    ROW(relation_decision_threshold) \
    ROW(relation_train_index) \
    ROW(relation_refit) \
    ROW(relation_second_instance) \
    ROW(relation_integer_target) \
    ROW(relation_train_serve) \
    ROW(relation_label_leak) \
    ROW(relation_validation_leak) \
    ROW(relation_ensemble_members) \
    ROW(relation_search_choice) \
    ROW(relation_validation_matters) \
    ROW(relation_scored_class) \
    ROW(relation_early_stopping) \
    ROW(relation_feature_selection) \
    ROW(relation_prior_correction) \
    ROW(relation_weights_aligned) \
    ROW(relation_missing_flags) \
    ROW(relation_filled_by_label) \
    ROW(relation_lost_column) \
    ROW(relation_copies_used) \
    ROW(relation_gradients_cleared) \
    ROW(relation_gradients_clipped) \
    ROW(relation_layers_trained) \
    ROW(relation_schedule_pace) \
    ROW(relation_loss_gets_logits) \
    ROW(relation_loss_broadcast) \
    ROW(relation_training_mode) \
    ROW(relation_checkpoint_copied) \
    ROW(relation_learns_table) \
    ROW(relation_never_inverted) \
    ROW(relation_class_order) \
    ROW(relation_copied_signal) \
    ROW(relation_every_class) \
    ROW(relation_class_share) \
    ROW(relation_prior_scale) \
    ROW(relation_nearer_counts) \
    ROW(relation_rows_with_gaps) \
    ROW(relation_weights_matter) \
    ROW(relation_level) \
    ROW(relation_ignored_column) \
    ROW(relation_unused_rows) \
    ROW(relation_refuses_new_category) \
    ROW(relation_reads_by_position) \
    ROW(relation_follows_rare_category) \
    ROW(relation_global_randomness) \
    ROW(relation_invariant) \
    ROW(relation_monotonic)

#define DECLARE(def) extern const tabular_relation def;
#define ADDRESS(def) &def,
RELATIONS(DECLARE)
const tabular_relation *const all_tabular_relations[] = { RELATIONS(ADDRESS) NULL };

const tabular_relation *tabular_relation_find(const char *name)
{
    const tabular_relation *const *each = all_tabular_relations;
    while (*each && !g_str_equal((*each)->base.name, name))
        each++;
    return *each;
}

const char *relation_obstacle(const tabular_relation *relation, const problem *state)
{
    static const char *const ranges[] = { "it is for classifiers", "it is for regressors",
                                          "it is not for transformers" };
    if (relation->tasks == FOR_PREDICTORS
            ? state->task == TASK_TRANSFORM
            : relation->tasks != FOR_ALL_TASKS &&
                  state->task != (relation->tasks == FOR_REGRESSION ? TASK_REGRESSION : TASK_CLASSIFICATION))
        return ranges[relation->tasks];
    if (state->train->n_columns < relation->min_columns)
        return "it needs at least 2 columns";
    if (relation->needs_numeric && count_nominal(state->train) == state->train->n_columns)
        return "it needs a numeric column";
    if (relation->needs_nominal && !count_nominal(state->train))
        return "it needs a nominal column";
    if (relation->min_classes && problem_present_classes(state, NULL) < relation->min_classes)
        return relation->min_classes == 2 ? "it needs at least 2 classes" : "it needs at least 3 classes";
    return NULL;
}
