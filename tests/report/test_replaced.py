"""A run says so when its report takes the place of another kind of run's."""

from support.classifiers import config
from support.programs import ROOT


def test_the_same_run_is_silent_and_any_other_is_not(instar):
    def run(*flags, **keys):
        listed = config({"builtin": "id3"}, "shuffle_rows", "permute_labels", **keys)
        lines = instar.config("metamorphic", listed, *flags, code=0).out.splitlines()
        return lines[-2] if lines[-2].startswith("This replaces") else ""

    assert run() == run() == ""
    assert "a report with 1 outcome that this run lacks" in run("--only", "shuffle_rows")
    assert "other settings" in run(splits=2)
    assert "the report of id3 on lenses" in run(dataset=str(ROOT / "data/lenses.csv"))
