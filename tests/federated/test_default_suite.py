"""Each relation and trait of the default federated suite, on one program with a switch for each."""

import re

import pytest
from support.programs import ROOT

PROGRAM = ROOT / "tests/federated/switchable.py"
CLIP = {"name": "norm_clip", "params": {"clip_norm": 1.0}}
NOISE = {"name": "gradient_noise", "params": {"clip_norm": 1.0, "sigma": 0.001}}
MASKS = {"name": "secure_aggregation", "params": {"mask_scale": 1.0, "seed": 0}}
MEDIAN, KRUM = {"name": "median"}, {"name": "krum"}
SIGN_FLIP = {"name": "sign_flip", "params": {"scale": 1.0}, "target_clients": [7]}
LABEL_FLIP = {"name": "label_flip", "params": {"shift": 1}, "target_clients": [1]}
OUTLIER = {"name": "outlier", "params": {"offset": 1.0}, "target_clients": [2]}
MANY_PLUGINS = {"defenses": [CLIP, NOISE, MEDIAN], "attacks": [SIGN_FLIP, LABEL_FLIP, OUTLIER]}

# The switch, the relation that catches it, a part of its diagnosis, and what else the config needs.
FAULTS = [
    ("unseeded", "repeatable", "a second run", {}),
    ("ascent", "learns", "stays near chance (0.10)", {}),
    ("rate_fixed", "zero_rate", "client_lr is ignored", {}),
    ("added_as_update", "zero_rate", "multiplies the model by 2", {}),
    ("extra_epoch", "zero_work", "0 epochs train", {}),
    ("round_missing", "one_round_trains", "0 : 1 :", {}),
    ("batch_size_fixed", "batch_size_matters", "the same model", {}),
    ("seed_fixed", "seed_matters", "shuffles its rows", {}),
    ("stale", "rounds_add_up", "1 : 1.00 : 2.00 : 2.00", {}),
    ("stays_in_eval_mode", "dropout_stays_on", "none of the next seven", {}),
    ("loader_runs_dry", "epochs_add_up", "2 epochs go 1.00 times", {}),
    ("not_zeroed", "epochs_add_up", "repeats the gradients", {}),
    ("gradient_summed", "rows_twice", "2.00 times as long", {}),
    ("half_the_rows", "every_row_counts", "second half", {}),
    (
        "unweighted",
        "mean_of_parts",
        "0.20, 0.20, 0.20, 0.20, 0.20; by their rows they should weigh 0.06, 0.10",
        {},
    ),
    ("bias_of_last", "mean_of_parts", "in bias, the clients weigh 0.00, 0.00, 0.00, 0.00, 1.00", {}),
    ("sample_not_rescaled", "mean_of_parts", "They add up to 0.", {"testing": {"traits": ["other_weights"]}}),
    ("last_left_out", "every_client_counts", "client 4 of", {}),
    ("sample_ignored", "clients_per_round", "give the same model", {"clients_per_round": 2}),
    ("sample_fixed", "clients_per_round", "client 3 has no part", {"clients_per_round": 2}),
    ("sample_not_rescaled", "clients_per_round", "the clients of a round weigh", {"clients_per_round": 2}),
    ("sizes_sorted", "client_order", "when they come in reverse", {}),
    ("never_loads", "clients_synchronize", "reach alone", {}),
    ("step_per_client", "equal_clients", "five copies", {}),
    ("buffers_not_shared", "buffers_follow", "norm.running_var", {"params": {"batch_norm": True}}),
    ("test_rows_trained", "test_isolated", "another model", {}),
    ("scores_training_rows", "accuracy_is_test", "all wrong", {}),
    ("batch_means", "test_rows_add_up", "in another order", {}),
    ("scores_last_client", "metrics_follow_model", "the model is the same", {}),
    ("anchor_follows", "settings_matter", "params.mu is read", {"params": {"mu": 0.1}}),
    ("penalty_sign", "proximal_pull", "further from", {"params": {"mu": 0.1}}),
    ("anchor_stale", "proximal_pull", "an old model", {"params": {"mu": 0.1}}),
    ("penalty_sign", "decay_shrinks", "larger", {"params": {"wd": 0.01}}),
    ("clip_by_column", "clipping", "turns the update", {"defenses": [CLIP]}),
    ("noise_doubled", "noise_size", "times sigma", {"defenses": [NOISE]}),
    ("noise_repeats", "noise_fresh", "correlates 1.00", {"defenses": [NOISE]}),
    ("first_defense_only", "defenses_combine", "gradient_noise", {"defenses": [MEDIAN, NOISE]}),
    ("median_low", "robust_rule", "0.00, 1.00, 0.00, 0.00, 0.00", {"defenses": [MEDIAN]}),
    ("krum_counts_itself", "krum_picks_majority", "to a pair", {"defenses": [KRUM]}),
    ("median_is_minimum", "outlier_bound", "adds -1000", {"defenses": [MEDIAN]}),
    ("mask_unpaired", "secagg_matches_plain", "with masks", {"defenses": [MASKS]}),
    ("mask_unpaired", "secagg_lossless", "with other masks", {"defenses": [MASKS]}),
    ("no_masks", "masks_hide", "correlate 1.00", {"defenses": [MASKS]}),
    ("flips_weights", "attack_effect", "sign_flip at scale 2", {"attacks": [SIGN_FLIP]}),
    ("labels_flip_twice", "attack_effect", "shifted labels", {"attacks": [LABEL_FLIP]}),
    ("all_attack", "attack_targets", "on client 0", {"attacks": [SIGN_FLIP]}),
    ("nobody_by_default", "attack_targets", "acts on nobody", {"attacks": [SIGN_FLIP]}),
    ("clip_lengthens", "neutral_setting", "norm_clip", {"defenses": [CLIP]}),
    ("shift_fixed", "neutral_setting", "label_flip", MANY_PLUGINS),
    ("more_clients_harm", "clients_scale", "num_clients 3, 5", {}),
    ("collapses", "rounds_monotonic", "num_rounds 8, 24", {}),
    ("plugins_help", "attack_strength", "0.50, 0.90", {"attacks": [SIGN_FLIP]}),
    ("plugins_help", "dp_noise", "0.50, 0.90", {"defenses": [NOISE]}),
]
TRAITS = [
    ("rate_decays", "decaying_rate", {}),
    ("warm_up", "momentum", {}),
    ("steps_decay", "local_decay", {}),
    ("local_momentum", "local_momentum", {}),
    ("one_batch", "fixed_steps", {}),
    ("divided_by_batch_size", "scaled_by_batch", {}),
    ("signs_only", "nonlinear_step", {}),
    ("centred_by_batch", "coupled_rows", {}),
    ("wrong_gradient", "other_gradient", {}),
    ("drop_last", "unused_rows", {}),
    ("unshuffled", "same_batches", {}),
    ("sampled", "sampling", {}),
    ("square_root", "other_weights", {}),
    ("median_always", "other_aggregation", {}),
    ("half_loaded", "client_memory", {}),
    ("stragglers", "late_clients", {}),
    ("bias_frozen", "frozen_weights", {}),
    ("own_noise", "own_noise", {}),
    ("server_decay", "server_decay", {}),
    ("noise_shared", "shared_noise", {"defenses": [NOISE]}),
    ("capped", "other_robust_rule", {"defenses": [MEDIAN]}),
    (None, "idle_setting", {"params": {"never_read": 0.5}}),
]
CORRECT = [
    {"params": {"mu": 0.1, "wd": 0.01}, **MANY_PLUGINS},
    {"params": {"mu": 30.0, "wd": 0.5}, "defenses": [CLIP], "attacks": [LABEL_FLIP]},
    {"defenses": [KRUM], "clients_per_round": 4},
    {"defenses": [MASKS]},
]


def config(switch=None, params=None, **keys):
    run = {
        "framework": "python",
        "function": f"{PROGRAM}:train",
        "params": {"switch": switch, **(params or {})},
    }
    return {"dataset": "digits", "runs": [run], **keys}


def by_relation(result):
    return {outcome["relation"]: outcome for outcome in result.outcomes}


def listed_names(instar, heading):
    block = instar("list", code=0).out.split(heading)[1].split("\n\n")[0]
    return set(re.findall(r"^  (\w+)", block, re.MULTILINE))


def test_every_relation_and_trait_that_is_listed_has_a_switch(instar):
    """But for those of test_python_plugins.py."""
    assert listed_names(instar, "The default federated suite") == {row[1] for row in FAULTS} | {
        "defense_stays_finite"
    }
    assert listed_names(instar, "Federated traits") == {row[1] for row in TRAITS} | {
        "plugin_without_effect",
        "defense_follows_order",
        "defense_ignores_updates",
        "defense_enlarges_updates",
    }


@pytest.mark.parametrize(
    ("switch", "relation", "diagnosis", "keys"), FAULTS, ids=[f"{r[1]}-{r[0]}" for r in FAULTS]
)
def test_a_relation_names_its_fault(instar_release, switch, relation, diagnosis, keys):
    result = instar_release.config("metamorphic", config(switch, **keys), "--only", relation, "-j1", code=1)
    outcome = by_relation(result)[relation]
    assert outcome["status"] == "FAIL" and diagnosis in outcome["detail"]


@pytest.mark.parametrize(("switch", "trait", "keys"), TRAITS, ids=[row[1] for row in TRAITS])
def test_a_trait_is_a_warning_and_nothing_else_fails(instar_release, switch, trait, keys):
    result = instar_release.config("metamorphic", config(switch, **keys), "-j1", code=0)
    assert by_relation(result)[trait]["status"] == "WARN"


def test_correct_code_passes_every_relation_and_has_no_trait(instar):
    passed = set()
    designs = [config("batch_norm_shared", {"batch_norm": True}), config("dropout")]
    for seed, each in enumerate([*(config(**keys, testing={"traits": []}) for keys in CORRECT), *designs]):
        result = instar.config("metamorphic", each, "--seed", seed, code=0)
        assert set(result.statuses) <= {"PASS", "SKIP"} and result.report["cost"]["runs"] <= 100
        passed |= {name for name, outcome in by_relation(result).items() if outcome["status"] == "PASS"}
    assert passed == {row[1] for row in FAULTS + TRAITS}


@pytest.mark.parametrize(
    ("keys", "flags", "status", "code"),
    [
        ({"testing": {"traits": []}}, [], "FAIL", 1),
        ({"testing": {"traits": ["Decaying_Rate"]}}, [], "SKIP", 0),
        ({"testing": {"traits": []}}, ["--traits", "momentum,decaying_rate"], "SKIP", 0),
        ({}, ["--traits", ""], "FAIL", 1),
    ],
)
def test_a_list_of_traits_makes_any_other_fail(instar, keys, flags, status, code):
    only = ["--only", "decaying_rate", "--only", "zero_rate"]
    result = instar.config("metamorphic", config("rate_decays", **keys), *only, *flags, code=code)
    assert by_relation(result)["decaying_rate"]["status"] == status


def test_an_unknown_trait_is_refused(instar):
    assert "momentum" in instar.config("metamorphic", config(), "--traits", "momentun", code=2).err


def test_equal_weights_can_be_declared(instar_release):
    instar_release.config("metamorphic", config("unweighted", testing={"traits": ["other_weights"]}), code=0)


def test_a_list_can_name_a_probe_and_extra_adds_to_the_default_suite(instar):
    listed = {"metamorphic": [{"relation": "mean_of_parts", "with": {"params.switch": "unweighted"}}]}
    assert instar.config("metamorphic", config(testing=listed), code=1).statuses == ["FAIL"]
    extra = {"extra": [{"relation": "knob_matters", "parameter": "params.unread", "values": [1, 2]}]}
    outcomes = by_relation(instar.config("metamorphic", config(testing=extra), code=1))
    assert (outcomes["knob_matters"]["status"], outcomes["mean_of_parts"]["status"]) == ("FAIL", "PASS")


@pytest.mark.parametrize(
    ("switch", "params", "explanation"),
    [
        ("dropout", {}, "as with dropout or a hold-out"),
        ("sampled", {}, "only 3 of 5 clients"),
        ("batch_norm_shared", {"batch_norm": True}, "buffers follow the rows"),
        ("unweighted", {}, "Usual cause: a mean that does not weigh"),
    ],
)
def test_the_controls_explain_a_listed_client_split(instar, switch, params, explanation):
    listed = config(switch, params, testing={"metamorphic": [{"relation": "client_split"}]})
    (outcome,) = instar.config("metamorphic", listed, code=1).outcomes
    assert explanation in outcome["detail"]
    assert ("Usual cause" in outcome["detail"]) == (switch == "unweighted")


def test_an_accuracy_in_percent_is_noticed(instar_release):
    result = instar_release.config("metamorphic", config("percent", testing={"traits": []}), code=0)
    assert "in percent" in by_relation(result)["learns"]["detail"]


def test_reused_masks_are_a_warning(instar_release):
    reused = config("masks_repeat", defenses=[MASKS])
    assert "masks_reused" in instar_release.config("metamorphic", reused, "--only", "masks_hide", code=0).out


def test_without_uploads_the_report_says_that_masking_was_not_checked(instar_release):
    script = [str(ROOT / "examples/own_fedavg/fedavg.py"), "{spec}", "{result}"]
    masking = [{"name": "mpc_aggregation", "params": {"seed": 1}}]
    keys = {"dataset": "digits", "framework": "python", "script": script, "defenses": masking}
    assert "masking was not checked" in instar_release.config("metamorphic", keys, code=0).out


@pytest.mark.parametrize("keys", [{"params": {"mu": "text"}}, {"defenses": [{"name": "norm_clip"}]}])
def test_a_program_that_stops_on_its_own_config_is_no_pass(instar, keys):
    assert "ERROR" in instar.config("metamorphic", config(**keys), code=3).statuses


def test_a_program_without_weights_is_no_pass(instar):
    source = f"import sys\nsys.path[:0] = [{str(PROGRAM.parent)!r}]\nimport switchable\n"
    source += "train = lambda spec: {'final': switchable.train(spec)['final']}\n"
    (instar.folder / "blind.py").write_text(source)
    keys = {"dataset": "digits", "framework": "python", "function": "blind.py:train"}
    assert "FAIL" not in instar.config("metamorphic", keys, code=3).statuses


@pytest.mark.parametrize("model", ["MLP", "LeNet", "ConvNet"])
def test_the_simulator_passes_and_has_no_trait(instar_release, model):
    keys = {"dataset": "digits", "model_name": model, "defenses": [NOISE, MEDIAN], "testing": {"traits": []}}
    assert "INCONCLUSIVE" not in instar_release.config("metamorphic", keys, code=0).statuses


def test_the_report_does_not_depend_on_the_number_of_jobs(instar_tsan):
    one, three = (instar_tsan.config("metamorphic", config(), jobs, code=0) for jobs in ("-j1", "-j3"))
    assert one.outcomes == three.outcomes


def test_a_program_without_an_accuracy_is_told_what_was_left_out(instar_release):
    result = instar_release.config("metamorphic", config("metrics_renamed"), code=0)
    assert [each["code"] for each in by_relation(result)["learns"]["warnings"]] == ["no_accuracy"]


def test_a_key_of_testing_at_the_top_is_sent_there(instar):
    assert "'traits' belongs under 'testing'" in instar.config("metamorphic", config(traits=[]), code=2).err


@pytest.mark.parametrize(("switch", "status", "code"), [("unweighted", "WARN", 0), (None, "FAIL", 1)])
def test_a_known_failure_takes_the_place_of_the_default_relation(instar, switch, status, code):
    testing = {"extra": [{"relation": "mean_of_parts", "known_failure": "not yet"}]}
    only = ["--only", "mean_of_parts", "--only", "zero_rate"]
    result = instar.config("metamorphic", config(switch, testing=testing), *only, code=code)
    assert result.statuses == ["PASS", status]
