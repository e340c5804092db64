/* The default suite, in the order of its report. */
#include "federated/relations/relation.h"

#define ROWS(ROW) \
    ROW(probe_repeatable) \
    ROW(probe_learns) \
    ROW(probe_zero_rate) \
    ROW(probe_zero_work) \
    ROW(probe_one_round_trains) \
    ROW(probe_batch_size_matters) \
    ROW(probe_seed_matters) \
    ROW(probe_rounds_add_up) \
    ROW(probe_dropout_stays_on) \
    ROW(probe_epochs_add_up) \
    ROW(probe_rows_twice) \
    ROW(probe_every_row_counts) \
    ROW(probe_mean_of_parts) \
    ROW(probe_every_client_counts) \
    ROW(probe_clients_per_round) \
    ROW(probe_client_order) \
    ROW(probe_clients_synchronize) \
    ROW(probe_equal_clients) \
    ROW(probe_buffers_follow) \
    ROW(probe_test_isolated) \
    ROW(probe_accuracy_is_test) \
    ROW(probe_test_rows_add_up) \
    ROW(probe_metrics_follow_model) \
    ROW(probe_settings_matter) \
    ROW(probe_proximal_pull) \
    ROW(probe_decay_shrinks) \
    ROW(probe_clipping) \
    ROW(probe_noise_size) \
    ROW(probe_noise_fresh) \
    ROW(probe_defenses_combine) \
    ROW(probe_robust_rule) \
    ROW(probe_krum_picks_majority) \
    ROW(probe_outlier_bound) \
    ROW(probe_defense_stays_finite) \
    ROW(probe_secagg_matches_plain) \
    ROW(probe_secagg_lossless) \
    ROW(probe_masks_hide) \
    ROW(probe_attack_effect) \
    ROW(probe_attack_targets) \
    ROW(probe_neutral_setting) \
    ROW(probe_clients_scale) \
    ROW(probe_rounds_monotonic) \
    ROW(probe_attack_strength) \
    ROW(probe_dp_noise) \
    ROW(trait_decaying_rate) \
    ROW(trait_momentum) \
    ROW(trait_local_decay) \
    ROW(trait_local_momentum) \
    ROW(trait_fixed_steps) \
    ROW(trait_scaled_by_batch) \
    ROW(trait_nonlinear_step) \
    ROW(trait_coupled_rows) \
    ROW(trait_other_gradient) \
    ROW(trait_unused_rows) \
    ROW(trait_same_batches) \
    ROW(trait_sampling) \
    ROW(trait_other_weights) \
    ROW(trait_other_aggregation) \
    ROW(trait_client_memory) \
    ROW(trait_late_clients) \
    ROW(trait_frozen_weights) \
    ROW(trait_own_noise) \
    ROW(trait_server_decay) \
    ROW(trait_shared_noise) \
    ROW(trait_other_robust_rule) \
    ROW(trait_plugin_without_effect) \
    ROW(trait_defense_ignores_updates) \
    ROW(trait_defense_follows_order) \
    ROW(trait_defense_enlarges_updates) \
    ROW(trait_idle_setting)

#define DECLARE(def) extern const federated_relation def;
#define ADDRESS(def) &def,
ROWS(DECLARE)
const federated_relation *const all_probes[] = { ROWS(ADDRESS) NULL };

const char *federated_trait_name(size_t index)
{
    for (const federated_relation *const *each = all_probes; *each; each++)
        if ((*each)->is_trait && index-- == 0)
            return (*each)->base.name;
    return NULL;
}
