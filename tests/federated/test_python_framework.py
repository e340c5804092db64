"""framework: python, whose runs are forked from one worker."""

import hashlib
import os
import sys
import textwrap

import numpy as np
import pytest
from support.federated import SMALL, check, finals
from support.manual import example
from support.programs import ROOT

PLACES = ["{spec}", "{result}"]
FUNCTION = {"framework": "python", "function": "fl.py:train"}
SCRIPT = {"framework": "python", "script": ["fl.py", *PLACES]}
COMMAND = {"framework": "command", "command": [sys.executable, "fl.py", *PLACES]}
ROUNDS = {"relation": "rounds_monotonic", "values": [1, 2]}
both_forms = pytest.mark.parametrize("form", [FUNCTION, SCRIPT], ids=["function", "script"])

AS_SCRIPT = """
if __name__ == "__main__":
    import json, numpy
    spec = json.load(open(sys.argv[1]))
    for part in spec["clients"] + [spec["test"]]:
        part["x"], part["y"] = numpy.load(part["x"]), numpy.load(part["y"])
    result = train(spec)
    if "weights" in result:
        numpy.savez(sys.argv[2] + ".npz", **result["weights"])
        result["weights"] = sys.argv[2] + ".npz"
    json.dump(result, open(sys.argv[2], "w"))
"""


def write_program(instar, body, head=""):
    """fl.py, which serves as a function, a script and a command."""
    train = "def train(spec):\n" + textwrap.indent(body, "    ")
    (instar.folder / "fl.py").write_text(f"import os, sys, time\n{head}\n{train}\n{AS_SCRIPT}")


def in_one_worker(instar, form, n_runs=3, **variables):
    runs = [{**form, "params": {"run": index}} for index in range(n_runs)]
    report = instar.config("run", {**SMALL, "runs": runs}, "-j1", code=0, **variables).report
    return [run["final"] for run in report["runs"]]


def sha256(values, dtype):
    return hashlib.sha256(np.array(values, dtype).tobytes()).hexdigest()


def error_of(instar, form, **keys):
    (outcome,) = check(instar, ROUNDS, runs=[{**form, **keys}], code=3).outcomes
    assert outcome["status"] == "ERROR"
    return outcome["detail"]


def test_function_script_and_command_give_the_same_model(instar):
    body = """
torch.manual_seed(spec["seed"])
net = nn.Sequential(nn.Flatten(), nn.Linear(1024, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 10))
optimizer = torch.optim.Adam(net.parameters(), spec["client_lr"])
for client in spec["clients"]:
    optimizer.zero_grad()
    loss = nn.functional.cross_entropy(net(torch.from_numpy(client["x"])), torch.from_numpy(client["y"]))
    loss.backward()
    optimizer.step()
return {"final": {"loss": loss.item()}, "weights": net.state_dict()}
"""
    write_program(instar, body, head="import torch\nfrom torch import nn")
    config = {**SMALL, "runs": [COMMAND, FUNCTION, SCRIPT, {**SCRIPT, "seed": 1}]}
    *same, reseeded = (
        run["final"] for run in instar.config("run", config, "-j1", code=0, OMP_NUM_THREADS=1).report["runs"]
    )
    assert same == [same[0]] * 3 and reseeded["model_sha256"] != same[0]["model_sha256"]


def test_the_function_in_the_manual_passes(instar):
    (instar.folder / "fl.py").write_text(example("frameworks.md", "python", -1))
    assert instar.config("metamorphic", example("frameworks.md", "yaml", -1)).statuses == ["PASS"] * 2


def test_the_example_gives_the_same_model_as_a_script(instar):
    program = [str(ROOT / "examples/own_fedavg/fedavg.py"), *PLACES]
    command, script = finals(
        instar, {**COMMAND, "command": [sys.executable, *program]}, {**SCRIPT, "script": program}
    )
    assert command == script and "model_sha256" in script


@both_forms
def test_nothing_passes_from_one_run_to_the_next(instar, form):
    (instar.folder / "helper.py").write_text("seen = []\n")
    body = """
final = {
    "global": len(seen), "helper": len(helper.seen), "installed": int(hasattr(np, "mark")),
    "environment": int("MARK" in os.environ), "folder": int(os.getcwd() == "/"),
    "temporary": int(os.path.exists(os.path.join(tempfile.gettempdir(), "mark"))),
    "data": int(spec["clients"][0]["x"].max() > 1), "worker": os.getppid(),
}
seen.append(1), helper.seen.append(1), os.chdir("/")
np.mark = os.environ["MARK"] = "set"
open(os.path.join(tempfile.gettempdir(), "mark"), "w").close()
spec["clients"][0]["x"] += 5
return {"final": final}
"""
    write_program(instar, body, head="import tempfile\nimport numpy as np\nimport helper\nseen = []")
    runs = in_one_worker(instar, form)
    assert len({final.pop("worker") for final in runs}) == 1
    assert runs == [dict.fromkeys(runs[0], 0)] * 3


@both_forms
def test_a_generator_without_a_seed_differs_between_runs_though_an_earlier_run_seeded_it(instar, form):
    body = """
if spec["params"]["run"] == 0:
    random.seed(1), np.random.seed(1), torch.manual_seed(1)
return {"final": {"random": random.random(), "numpy": np.random.rand(), "torch": torch.rand(1).item()}}
"""
    write_program(instar, body, head="import random\nimport numpy as np\nimport torch")
    runs = in_one_worker(instar, form)
    assert [len({final[name] for final in runs}) for name in ("random", "numpy", "torch")] == [3, 3, 3]


@pytest.mark.parametrize(("head", "most_loads"), [("import counted", 1), ("", 2)], ids=["top", "late"])
def test_an_installed_module_is_not_loaded_for_each_run(instar, head, most_loads):
    installed = instar.folder / "site-packages"
    installed.mkdir()
    (installed / "counted.py").write_text("with open('loads', 'a') as file:\n    file.write('.')\n")
    write_program(instar, "import counted\nreturn {'final': {}}", head=head)
    in_one_worker(instar, FUNCTION, n_runs=5, PYTHONPATH=installed)
    assert (instar.folder / "loads").read_text() == "." * most_loads


def test_a_run_cleans_up_after_itself_but_not_after_an_installed_module(instar):
    installed = instar.folder / "site-packages"
    installed.mkdir()
    (installed / "caching.py").write_text("import tempfile\ncache = tempfile.TemporaryDirectory()\n")
    body = """
weakref.finalize(os, os.mkdir, f"finalized{spec['params']['run']}")
return {"final": {"cache": int(os.path.isdir(caching.cache.name))}}
"""
    write_program(instar, body, head="import weakref\nimport caching")
    assert in_one_worker(instar, FUNCTION, PYTHONPATH=installed) == [{"cache": 1}] * 3
    assert len(list(instar.folder.glob("finalized*"))) == 3


def test_a_variable_set_before_an_import_reaches_the_module(instar):
    installed = instar.folder / "site-packages"
    installed.mkdir()
    (installed / "keras_like.py").write_text("import os\nbackend = os.environ.get('BACKEND')\n")
    head = "os.environ['BACKEND'] = 'torch'\nimport keras_like"
    write_program(instar, "return {'final': {'backend': keras_like.backend}}", head=head)
    assert in_one_worker(instar, SCRIPT, PYTHONPATH=installed) == [{"backend": "torch"}] * 3


def test_a_script_ends_as_it_would_in_an_interpreter_of_its_own(instar):
    (instar.folder / "fl.py").write_text("""
import atexit, sys, threading, time
result = open(sys.argv[2], "w")
result.write('{"final": ')
threading.Thread(target=lambda: time.sleep(0.1) or result.write('{"accuracy": 0.5}')).start()
atexit.register(result.write, "}")
sys.exit(0)
""")
    assert finals(instar, SCRIPT) == [{"accuracy": 0.5}]


@both_forms
def test_a_traceback_reaches_the_user(instar, form):
    (instar.folder / "helper.py").write_text("def build():\n    raise ValueError('no such layer')\n")
    write_program(instar, "helper.build()", head="import helper")
    detail = error_of(instar, form)
    assert "ValueError: no such layer" in detail and 'helper.py", line 2, in build' in detail
    assert "adapters" not in detail


@both_forms
@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("os.abort()", "killed by signal 6"),
        ("os._exit(5)", "exited with code 5"),
        ("sys.exit(4)", "exited with code 4"),
        ("sys.exit('no GPU')", "no GPU"),
        ("sys.exit()", "without writing {result}"),
        ("import no_such_module", "needs the Python module 'no_such_module'"),
    ],
)
def test_a_run_that_ends_badly_says_why_and_the_next_one_works(instar, form, ending, cause):
    write_program(instar, f"if spec['seed'] == 1:\n    {ending}\nreturn {{'final': {{'accuracy': 0.5}}}}")
    result = instar.config("run", {**SMALL, "runs": [{**form, "seed": 1}, form]}, "-j1", code=3)
    failed, next_one = result.report["runs"]
    assert cause in failed["error"] and next_one["final"] == {"accuracy": 0.5}


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_a_late_run_is_ended_with_what_it_started(instar):
    (instar.folder / "fl.py").write_text("""
import os, signal, subprocess, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
with open("pids", "w") as file:
    print(os.getpid(), subprocess.Popen(["sleep", "60"]).pid, file=file)
time.sleep(60)
""")
    (instar.folder / "tmp").mkdir()
    config = {**SMALL, "runs": [{**SCRIPT, "timeout": 3}]}
    (run,) = instar.config("run", config, code=3, TMPDIR=instar.folder / "tmp").report["runs"]
    assert "time" in run["error"] and not os.listdir(instar.folder / "tmp")
    assert [is_running(pid) for pid in (instar.folder / "pids").read_text().split()] == [False, False]


@pytest.mark.parametrize(
    ("weights", "dtype"),
    [
        ("np.array([[1, 2], [3, 4]], 'f4')", "f4"),
        ("np.array([[1, 3], [2, 4]], 'f8').T", "f8"),
        ("[1, 2, 3, 4]", "f8"),
        ("[np.array([1, 2], 'f4'), np.array([3, 4], 'f2')]", "f4"),
        ("{'z': np.array([1, 2, 3], 'f4'), 'file': np.int64(4)}", "f4"),
        ("{'body': {'w': np.array([1, 2], 'f4')}, 'head': [np.array([3.0, 4.0])]}", "f8"),
    ],
)
def test_weights_of_any_form_keep_their_order_and_precision(instar, weights, dtype):
    write_program(instar, f"return {{'final': {{}}, 'weights': {weights}}}", head="import numpy as np")
    assert finals(instar, FUNCTION) == [{"model_sha256": sha256([1, 2, 3, 4], dtype)}]


def test_a_difference_in_a_state_dict_is_named_by_its_tensor(instar):
    body = """
torch.manual_seed(0)
net = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.BatchNorm1d(4)).bfloat16()
net[1].running_var[2] = spec["clients"][0]["id"]
return {"final": {"accuracy": net[0].bias.sum()}, "weights": net.state_dict(keep_vars=True)}
"""
    write_program(instar, body, head="import torch")
    result = check(instar, {"relation": "client_order"}, runs=[FUNCTION], arguments=["-j1"], code=1)
    assert "at 1.running_var[2]; 1 of 33 weights differ" in result.outcomes[0]["detail"]


def test_metrics_and_history_may_be_numpys(instar):
    body = """
final = {"f1": np.float32(0.5), "loss": np.array([np.nan])}
return {"final": final, "history": {1: {"n": np.int8(7)}}}
"""
    write_program(instar, body, head="import numpy as np")
    (run,) = instar.config("run", {**SMALL, "runs": [FUNCTION]}, code=0).report["runs"]
    assert (run["final"], run["history"]) == ({"f1": 0.5, "loss": None}, {"1": {"n": 7}})


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("None", 'returned None; return a dict such as {"final"'),
        ("[], 0.9", "returned a tuple; return a dict"),
        ("{'accuracy': 0.9}", "returned the keys ['accuracy']; return a dict"),
        ("{'final': 0.9}", 'returned a float as "final"; return a dict'),
        ("{'final': {'acc': 0.9}}", "no number for the metric 'accuracy'; it has 'acc'"),
        ("{'final': {}, 'weights': {}}", "returned weights that hold no numbers"),
        ("{'final': {}, 'weights': object()}", "returned weights of type object, which is no array"),
        ("{'final': {}, 'weights': {'fc': {'w': [1j]}}}", "returned fc.w of type complex128, which is no"),
        ("{'final': {}, 'weights': [[1.0], None]}", "returned weights[1] of type NoneType"),
    ],
)
def test_a_bad_result_gets_a_clear_message(instar, result, cause):
    write_program(instar, f"return {result}")
    assert cause in error_of(instar, FUNCTION)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({}, "needs function:"),
        ({**FUNCTION, **SCRIPT}, "a function or a script, not both"),
        ({"function": "fl.train"}, "needs a file and a name"),
        ({"function": "gone.py:train"}, "no Python file 'gone.py'"),
        ({"function": "fl.py:trian"}, "did you mean 'train'?"),
        ({"function": "fl.py:of_two"}, "must be a function of one argument"),
        ({"script": ["fl.py", "{spec}"]}, 'script needs "{result}"'),
        ({"script": ["python3", "fl.py", *PLACES]}, "no Python file 'python3'"),
    ],
)
def test_a_mistake_in_the_config_is_named_with_its_line(instar, keys, cause):
    write_program(instar, "pass", head="def of_two(spec, result): pass")
    said = check(instar, ROUNDS, runs=[{"framework": "python", **keys}], code=2).err
    assert cause in said and "config.yaml:" in said
