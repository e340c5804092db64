"""A report says what was tested, and how many trainings that took."""

from verdicts.helpers import command, federated, few, program, tabular


def assert_names_its_setup(report, subject, data):
    setup = report["setup"]
    assert setup["seed"] == 5 and setup["settings"]
    assert subject in str(setup["subject"]) and data in str(setup["data"])


def test_a_tabular_report_has_its_setup_and_counts_every_training(instar):
    listed = [few("shuffle_rows"), few("permute_labels")]
    report = tabular(instar, command("correct"), *listed, flags=["--seed=5"], code=0).report
    assert_names_its_setup(report, "classifier_command.py", "iris")
    assert report["cost"]["runs"] == len((instar.folder / "calls").read_text())


def test_a_federated_report_has_its_setup_and_counts_every_training(instar):
    listed = ["repeatable", "client_order", {"relation": "rounds_monotonic", "values": [1, 2]}]
    report = federated(instar, program(instar, "correct"), *listed, flags=["--seed=5"], code=0).report
    assert_names_its_setup(report, "fl.py", "digits")
    assert report["cost"]["runs"] == len((instar.folder / "calls").read_text().split())


def test_shrinking_is_no_part_of_the_cost(instar):
    report = federated(instar, program(instar, "carries_over"), "client_order", code=1).report
    assert 2 <= report["cost"]["runs"] < len((instar.folder / "calls").read_text().split())
