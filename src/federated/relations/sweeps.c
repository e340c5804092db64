/* The relations that are a parameter and a rule, and need no code. The first five are FLTest's. */
#include "federated/relations/relation.h"

const federated_relation relation_clients_scale = {
    .base.name = "clients_scale",
    .base.summary = "More clients, and so more data, do not make the model worse.",
    .base.method = &compared_runs,
    .parameter = "num_clients",
    .rule = RULE_NON_DECREASING,
};

const federated_relation relation_rounds_monotonic = {
    .base.name = "rounds_monotonic",
    .base.summary = "More rounds do not make the model worse.",
    .base.method = &compared_runs,
    .parameter = "num_rounds",
    .rule = RULE_NON_DECREASING,
};

const federated_relation relation_attack_strength = {
    .base.name = "attack_strength",
    .base.summary = "A stronger attack does not make the model better.",
    .base.method = &compared_runs,
    .rule = RULE_NON_INCREASING,
    .opposite_metric = "attack_success_rate",
};

const federated_relation relation_dp_noise = {
    .base.name = "dp_noise",
    .base.summary = "More noise does not make the model better.",
    .base.method = &compared_runs,
    .rule = RULE_NON_INCREASING,
};

const federated_relation relation_secagg_lossless = {
    .base.name = "secagg_lossless",
    .base.summary = "The masks' seed does not change the model.",
    .base.method = &compared_runs,
    .parameter = "defense.seed",
    .rule = RULE_EXACTLY_EQUAL,
    .on_model = TRUE,
    .exact = TRUE,
    .about_masks = TRUE,
    .base.usual_cause =
        "masks that do not cancel: a missing participant, a pair that disagrees on its seed, or masks "
        "added in floating point",
};

const federated_relation relation_custom = {
    .base.name = "custom",
    .base.summary = "Your own parameter, values and `expect`.",
    .base.method = &compared_runs,
    .needs_expect = TRUE,
};

const federated_relation relation_knob_matters = {
    .base.name = "knob_matters",
    .base.summary = "Each value of a parameter gives another model.",
    .base.method = &compared_runs,
    .rule = RULE_DIFFERS,
    .on_model = TRUE,
    .base.usual_cause =
        "a setting that is never read or that cancels out, such as a proximal anchor that follows the "
        "weights, a server step that ignores its momentum, or training whose result is dropped",
};
