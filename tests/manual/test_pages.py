"""The manual against the program."""

import re
import subprocess

import pytest
from support.manual import PAGES, example
from support.programs import ROOT


def test_config_reference_is_current():
    printed = subprocess.check_output([ROOT / "scripts/config-reference"], text=True)
    assert printed == (ROOT / "docs/config.md").read_text(), "run scripts/config-reference > docs/config.md"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_exist(page):
    text = page.read_text()
    links = [page.parent / target for target in re.findall(r"\]\((?!http)([^)#]+)", text)]
    paths = re.findall(r"(?<![\w/.-])(?:src|tests|examples|bench|scripts|schemas)/[\w/.-]*\w", text)
    assert [path for path in links + [ROOT / path for path in paths] if not path.exists()] == []


def test_the_classifier_config_passes_but_for_the_relation_that_id3_does_not_keep(instar_release):
    outcomes = instar_release.config("metamorphic", example("classifiers.md", "yaml"), code=1).outcomes
    failed = {outcome["relation"].split("+")[-1] for outcome in outcomes if outcome["status"] == "FAIL"}
    assert failed == {"remove_class"}


def test_inspect_prints_what_the_page_shows(instar):
    rows = "Id;acidity;colour;quality\n1;7,4;red;5\n2;;white;5\n3;7,8;red;6\n"
    (instar.folder / "wine.csv").write_text(rows)
    command, shown = example("tables.md", "console").split("\n", 1)
    result = instar(*command.split()[2:], code=0)
    assert (result.out + result.err).split() == shown.split()


def test_the_pipeline_with_a_bug_fails(instar_release):
    (instar_release.folder / "model.py").write_text(example("pipelines.md", "python"))
    check = ["check", ROOT / "examples/federated/hospitals.csv", "--python", "model.py:make_model"]
    assert instar_release(*check, "--only", "batch", "-j1", code=1).statuses == ["FAIL"]


def test_the_config_for_an_attack_and_a_defense_passes_on_a_model_that_learns(instar_release):
    page = "attacks-and-defenses.md"
    (instar_release.folder / "mine.py").write_text("import numpy as np\n" + example(page, "python"))
    result = instar_release.config("metamorphic", example(page, "yaml"), code=0)
    assert result.statuses == ["PASS", "PASS"] and "at_chance" not in result.out


USERS_CODE = """
import numpy as np

def probabilities(model, x):
    scores = np.exp(x[:, 0, ::4, ::4].reshape(len(x), -1) @ model)
    return scores / scores.sum(axis=1, keepdims=True)

def train(clients, rounds, epochs, rate, batch_size, seed, mu):
    model, rng = np.zeros((64, 10)), np.random.default_rng(seed)
    for _ in range(rounds):
        uploads = [model.copy() for _ in clients]
        for own, (_, x, y) in zip(uploads, clients):
            for _ in range(epochs):
                for rows in np.split(rng.permutation(len(y)), range(batch_size, len(y), batch_size)):
                    error = probabilities(own, x[rows]) - np.eye(10)[y[rows]]
                    slope = x[rows, 0, ::4, ::4].reshape(-1, 64).T @ error / len(rows)
                    own -= rate * (slope + mu * (own - model))
        model = np.average(uploads, axis=0, weights=[len(y) for _, _, y in clients])
    return model

def evaluate(model, x, y):
    found = probabilities(model, x)
    return np.mean(found.argmax(axis=1) == y), -np.log(found[np.arange(len(y)), y]).mean()
"""


def test_walkthrough_for_own_federated_code_passes(instar_release):
    (instar_release.folder / "my_fl.py").write_text(USERS_CODE + example("own-federated-code.md", "python"))
    result = instar_release.config("metamorphic", example("own-federated-code.md", "yaml"), code=0)
    assert set(result.statuses) == {"PASS", "SKIP"}
