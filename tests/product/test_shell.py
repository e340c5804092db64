"""The man page and Bash completion, as installed."""

import re
import shlex
import shutil
import subprocess

import pytest
from support.programs import Instar, environment, need_peer


@pytest.fixture(scope="module")
def manual(prefix):
    need_peer(shutil.which("man"), "man")
    page = prefix / "share/man/man1/instar.1"
    variables = environment(MANWIDTH=100, LC_ALL="C")
    done = subprocess.run(["man", "--warnings", "-l", page], env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def flags(text):
    return set(re.findall(r"--[a-z][a-z-]+", text))


def test_the_man_page_has_the_programs_commands_and_flags(prefix, manual, tmp_path):
    instar = Instar(prefix / "bin", tmp_path)
    overview = instar("--help", code=0).out
    commands = re.findall(r"^  ([a-z]+) ", overview, re.M)
    assert "metamorphic" in commands
    assert [name for name in commands if not re.search(rf"^ {{7}}{name}\b", manual, re.M)] == []
    assert flags(manual) == flags(overview + "".join(instar(name, "--help", code=0).out for name in commands))


def test_the_man_pages_examples_run(prefix, manual, tmp_path):
    examples = re.findall(r"^ +instar (.*)", manual.split("EXAMPLES")[1], re.M)
    instar = Instar(prefix / "bin", tmp_path)
    assert [instar(*shlex.split(line), "-j1").code for line in examples] == [0, 1]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("instar m", {"metamorphic", "mutate"}),
        ("instar metamorphic --dr", {"--dry-run"}),
        ("instar metamorphic --jo", {"--jobs"}),
        ("instar check iris --sk", {"--sklearn", "--skip"}),
        ("instar check iris --profile c", {"cart", "c45", "categorical_nb"}),
        ("instar check iris --require permute_", {"permute_attributes", "permute_labels"}),
        ("instar fetch cifar", {"cifar10", "cifar100"}),
        ("instar check iris -- ./learner --s", set()),
        ("instar metamorphic con", set()),  # Left to Bash, which then offers files.
    ],
)
def test_completion(prefix, line, expected):
    script = """
        source "$1/share/bash-completion/completions/instar"
        PATH=$1/bin:$PATH COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
        function=$(complete -p instar | sed 's/.*-F //; s/ .*//')
        "$function" instar "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}"
    """
    offered = subprocess.check_output(["bash", "-c", script, "bash", prefix, *line.split()], text=True)
    assert set(offered.split()) == expected
