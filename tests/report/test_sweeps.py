"""A sweep's axis, intervals and files, and the setup of each relation."""

import csv
import math
import shutil
import statistics
import xml.etree.ElementTree as ET

import pytest
from support.browser import Browser
from support.federated import check, plugin, script
from support.programs import need_peer
from support.reports import read_reports, text_of

SVG = "{http://www.w3.org/2000/svg}"
T_95 = {3: 4.302653, 5: 2.776445}  # From the printed tables, by the number of seeds.


def sweep_of(values, **keys):
    return {
        "relation": "custom",
        "parameter": "params.k",
        "values": values,
        "expect": "exactly_equal",
        **keys,
    }


def run(instar, *relations, accuracy="0.5", **keys):
    runs = script(
        instar, f"k, seed = params['k'], spec['seed']\nanswer(accuracy={accuracy})", params={"k": 1}
    )
    return check(instar, *relations, runs=runs, seed=0, **keys)


def file_of(result, kind, index=0):
    return result.folder / "reports" / result.outcomes[index]["sweep"][kind]


def rows_of(result):
    with open(file_of(result, "csv"), newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def interval(values):
    reach = T_95[len(values)] * statistics.stdev(values) / math.sqrt(len(values))
    return [statistics.mean(values) + side * reach for side in (0, -1, 1)]


def test_each_relation_states_its_own_setup(instar):
    noise = {"relation": "dp_noise", "parameter": "defense.sigma", "values": [0, 0.1], "repeats": 1}
    result = check(
        instar,
        {**noise, "rounds": 1, "with": {"client_lr": 0.125, "defense.clip_norm": 7}},
        {"relation": "repeatable", "rounds": 3},
        defenses=[plugin("gradient_noise", sigma=0.01, clip_norm=5)],
    )
    swept, pair = (outcome["evidence"]["setup"] for outcome in result.outcomes)
    assert (swept["data"], swept["model"], swept["training_rows"]) == ("digits", "MLP", 300)
    assert (swept["settings"]["num_rounds"], swept["settings"]["client_lr"]) == (1, 0.125)
    assert (pair["settings"]["num_rounds"], pair["settings"]["client_lr"]) == (3, 0.05)
    noises = [setup["settings"]["defenses"][0]["params"] for setup in (swept, pair)]
    assert [(each["clip_norm"], each.get("sigma")) for each in noises] == [(7, None), (5, 0.01)]
    shown = next(text for text in map(text_of, read_reports(result).of_class("setup")) if "0.125" in text)
    assert all(part in shown for part in ("digits", "MLP", "client_lr 0.125", "num_rounds 1", "clip_norm: 7"))


def test_the_setup_of_a_failure_is_not_that_of_its_shrunk_counterexample(instar):
    result = check(
        instar,
        {
            "relation": "custom",
            "parameter": "client_lr",
            "values": [0.01, 0.1],
            "expect": "exactly_equal",
            "metric": "model",
        },
        code=1,
    )
    [evidence] = (outcome["evidence"] for outcome in result.outcomes)
    assert evidence["counterexample"] and evidence["setup"]["training_rows"] == 300


def test_a_programs_setup_names_no_built_in_model_and_long_values_are_cut(instar):
    runs = script(instar, "answer(accuracy=0.5)", params={"k": 1, "<b>": "é" * 999, "last": 7})
    config = {"dataset": "digits", "runs": runs, "testing": {"metamorphic": [sweep_of([1, 2])]}}
    result = instar.config("metamorphic", config)
    assert result.outcomes[0]["evidence"]["setup"]["model"] == "the subject's own"
    [shown] = map(text_of, read_reports(result).of_class("setup"))
    assert "params.<b> é" in shown and "é" * 200 not in shown and "params.last 7" in shown


@pytest.mark.parametrize(
    "values, shares, is_log",
    [
        ([10, 1, 2], [0, 1 / 9, 1], False),
        ([0, 1, 1000], [0, 0.001, 1], False),
        ([-3, -2, 1], [0, 0.25, 1], False),
        ([-1e308, 0, 1e308], [0, 0.5, 1], False),
        ([0.001, 0.01, 1], [0, 1 / 3, 1], True),
        ([1, 1000, "all"], [0, 0.5, 1], False),
    ],
)
def test_values_lie_at_their_true_places(instar, values, shares, is_log):
    reports = read_reports(run(instar, sweep_of(values)))
    x = [float(point.get("cx")) for point in reports.of_class("point")]
    assert [(each - x[0]) / (x[-1] - x[0]) for each in x] == pytest.approx(shares, abs=0.001)
    assert reports.of_class("axis")[1].text == "params.k" + " (log scale)" * is_log


def test_the_mean_and_its_interval_agree_everywhere(instar):
    result = run(instar, sweep_of([2, 1], repeats=3, tolerance=1), accuracy="k / 4 + k * seed**2 / 64")
    seeds = [[k / 4 + k * seed**2 / 64 for seed in range(3)] for k in (1, 2)]
    header, *rows = rows_of(result)
    assert header == ["value", "mean", "low", "high", "n_seeds", "seed_1", "seed_2", "seed_3"]
    reports = read_reports(result)
    y = [float(point.get("cy")) for point in reports.of_class("point")]
    first, second = map(statistics.mean, seeds)

    def ends(bar):
        heights = bar.get("d").split()[1].split("h")[0], bar.get("d").split("V")[1].split("m")[0]
        return [first + (float(each) - y[0]) * (second - first) / (y[1] - y[0]) for each in heights]

    for index, (row, point) in enumerate(zip(rows, result.outcomes[0]["sweep"]["points"], strict=True)):
        mean, low, high = interval(seeds[index])
        assert [float(cell) for cell in row] == pytest.approx([index + 1, mean, low, high, 3, *seeds[index]])
        assert [point[key] for key in ("mean", "low", "high")] == pytest.approx([mean, low, high])
        assert f"[{point['low']:.10g}, {point['high']:.10g}]" in result.out
        assert ends(reports.of_class("mean-interval")[index]) == pytest.approx([low, high], abs=0.005)
    # The step was judged from 2 to 1, and is drawn from 1 to 2.
    [step] = result.outcomes[0]["evidence"]["steps"]
    [bar] = reports.of_class("interval")
    assert ends(bar) == pytest.approx([first - step["high"], first - step["low"]], abs=0.005)


def test_the_ends_of_a_retried_step_show_all_their_seeds(instar):
    rising = sweep_of([1, 2, 3], expect="non_decreasing")
    result = run(instar, rising, accuracy="[0, 0.25, 0.75, 0.5][k] + seed / 128", code=1)
    _, first, second, third = rows_of(result)
    assert first == ["1", "0.25", "", "", "1", "0.25", "", "", "", ""] and second[4] == third[4] == "5"
    mean, low, high = interval([0.5 + seed / 128 for seed in range(5)])
    assert [float(cell) for cell in third[1:4]] == pytest.approx([mean, low, high])
    assert f"{mean:.4g}  [{low:.4g}, {high:.4g}]" in result.out
    assert result.outcomes[0]["evidence"]["accuracy"] == [0.25, 0.75, 0.5]
    assert len(read_reports(result).of_class("band")) == 1


def test_a_value_that_diverges_leaves_a_gap(instar):
    result = run(instar, sweep_of([1, 2, 3]), accuracy="float('nan') if k == 3 else 0.5", code=1)
    assert [row[1] for row in rows_of(result)[1:]] == ["0.5", "0.5", ""]
    assert len(read_reports(result).of_class("point")) == 2


def test_users_text_stays_text(instar):
    values = ["=1+1", "@A1", "+x", "-x", " =1", "\t=1", 'a",=1\n=2', "</title><script>x</script>", "]]>\x1b"]
    metric = "../<b>&" + "é" * 300
    runs = script(instar, f"answer(**{{{metric!r}: 0.5}})", params={"k": 1})
    result = check(instar, sweep_of(values, metric=metric), runs=runs, name="../a:b #?<x>")
    rows = rows_of(result)[1:]
    assert [len(row) for row in rows] == [6] * len(values) and "=1+1" in rows[0][0]
    assert not any(row[0].lstrip().startswith(tuple("=+-@")) for row in rows)
    tags = {element.tag.removeprefix(SVG) for element in ET.parse(file_of(result, "svg")).iter()}
    assert tags == {"svg", "title", "style", "rect", "g", "text", "path", "circle"}
    assert file_of(result, "svg").resolve().parents[1] == instar.folder / "reports"
    [figure] = read_reports(result).of_class("sweep")
    assert [set(link.get("href")) & set(":#?") for link in figure.iter("a")] == [set(), set()]


def test_each_sweep_has_its_own_files_and_those_of_an_earlier_run_go(instar):
    folder = file_of(run(instar, sweep_of([1, 2]), sweep_of([3, 4])), "csv").parent
    names = [f"custom-params_k-accuracy{end}" for end in ("-2.csv", "-2.svg", ".csv", ".svg")]
    assert sorted(path.name for path in folder.iterdir()) == names
    own = [folder / "custom-params_k-accuracy.pdf", folder / "figure.svg"]
    for path in own:
        path.touch()
    assert rows_of(run(instar, sweep_of([5, 6])))[1][0] == "5"
    assert set(folder.iterdir()) == {*own, folder / names[2], folder / names[3]}
    for path in own:
        path.unlink()
    run(instar, {"relation": "repeatable"})
    assert not folder.exists()


def test_one_seed_shows_no_interval(instar):
    result = run(instar, sweep_of([1, 2]))
    assert "interval" not in result.out and not read_reports(result).of_class("mean-interval")


def test_the_run_on_other_labels_is_no_retry(instar):
    runs = script(instar, "answer([1.0], accuracy=0.5)", params={"k": 1})
    result = check(instar, sweep_of([1, 2]), runs=runs)
    assert result.report["cost"]["runs"] > 2
    assert ["params.k", "accuracy"] in [line.split() for line in result.out.splitlines()]


def test_a_sweep_that_cannot_be_written_is_no_pass(instar):
    rounds = {"relation": "rounds_monotonic", "values": [1, 2]}
    folder = file_of(check(instar, rounds, code=0), "csv").parent
    shutil.rmtree(folder)
    folder.touch()
    assert folder.name in check(instar, rounds, code=3).err


MISPLACED_TEXTS = """[...document.querySelectorAll("svg:not(svg svg)")].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")].map(e => [e.textContent, e.getBoundingClientRect()]);
    const meet = (a, b) =>
        a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return texts.filter(([, box]) => box.left < frame.left - 1 || box.right > frame.right + 1 ||
        texts.some(([, other]) => meet(box, other))).map(([text]) => text);
})"""


def test_no_labels_overlap_or_leave_the_chart_in_chromium(instar, tmp_path):
    need_peer(shutil.which("chromium"), "Chromium")
    result = run(
        instar,
        sweep_of([0, 0.001, 0.002, 0.1, 1 / 3, 0.34, 2 / 3], repeats=2, tolerance=0),
        sweep_of(list(range(1000, 1020))),
        sweep_of(["W" * 60 + end for end in "ab"]),
        sweep_of([f"a_rather_long_name_{index}" for index in range(9)]),
        accuracy="-1.2345e-5 * (1 + seed / 100)",
    )
    browser = Browser(tmp_path / "profile")
    try:
        for path in [*(file_of(result, "svg", index) for index in range(4)), read_reports(result).page_path]:
            browser.open(path)
            for width in (340, 1280):
                browser.look(width, "dark")
                assert browser.evaluate(MISPLACED_TEXTS) == []
            assert browser.evaluate("document.querySelectorAll('.x-label').length") >= 2
            assert len(browser.seen("Network.requestWillBeSent")) == 1
    finally:
        browser.close()
