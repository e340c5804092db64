import json
import subprocess
import sys

import pytest
from support.mutants import changed_lines, mutants_of


@pytest.mark.parametrize(
    ("operator", "source", "expected"),
    [
        ("AOR", "é = ('ü', (a)+(b))", ["é = ('ü', (a)-(b))"]),
        ("AOR", "x = (a  # + )\n  / b)", ["* b)", "// b)"]),
        ("AOR", "x = [-i ** j for i in y]", ["x = [+i ** j for i in y]", "x = [-i * j for i in y]"]),
        ("AOR", "x = a \\\n  % b\ny = '%s' % a + f'{a + b}'\nz: A[a + b]", ["* b"]),
        (
            "CRP",
            "'doc'\nx = {'é': 1_0 if True else 0}",
            [
                'x = {"": 1_0 if True else 0}',
                "x = {'é': (1_0 + 1) if True else 0}",
                "x = {'é': 1_0 if True else 1}",
            ],
        ),
        (
            "CRP",
            "def f(a: 'int' = .5) -> 'A': return ''",
            [
                "def f(a: 'int' = (.5 + 1)) -> 'A': return ''",
                "def f(a: 'int' = .5) -> 'A': return \"mutant\"",
            ],
        ),
        ("CRP", "x = ('a'\n  'b')", ['x = ("")']),
        ("ASR", "é['+=']+=1\n(b) **= 2", ["é['+=']-=1", "(b) *= 2"]),
        ("SMD", "import a\nif a: é(); b = (1,\n 2)  # c", ["if a: pass; b = (1,", "if a: é(); pass  # c"]),
        ("SMD", "def f():\n    'doc'\n    x: int\n    return x", ["pass"]),
        ("OIL", "for é in a, b: pass", ["for é in [*(a, b)][:1]: pass"]),
        ("OIL", "while(a[1:]  # :\n ) : pass", ["for _once in [0] if ((a[1:]  # : ) ) else []: pass"]),
        (
            "RIL",
            "x = {k: v for k in a or b for v in k}",
            [
                "x = {k: v for k in [*(a or b)][::-1] for v in k}",
                "x = {k: v for k in a or b for v in [*(k)][::-1]}",
            ],
        ),
        ("RIL", "async def f():\n async for a in b: pass\n while a: pass", []),
        ("ZIL", "x = sum(é for é in(a) if é)", ["x = sum(é for é in([]) if é)"]),
        ("ZIL", "while n := f(): pass", ["while False: pass"]),
        ("ROR", "x = a==b is not c\ny = 'é'in b", ["x = a!=b is not c", "x = a==b is c", "y = 'é'not in b"]),
        ("ROR", "x = (a is # not\n b)", ["x = (a is not # not"]),
        (
            "LCR",
            "x = [a for a in b if(a)and'or'or c]",
            ["x = [a for a in b if(a)or'or'or c]", "x = [a for a in b if(a)and'or'and c]"],
        ),
    ],
)
def test_operators_on_awkward_syntax(instar, operator, source, expected):
    assert changed_lines(instar, "a.py", source, operator) == expected


LOOPS = """\
for i in (n for n in range(3)):
    print(i, end="")
    continue
todo = [5, 4]
while todo:
    print(todo.pop(), end="")
"""


def test_loop_mutants_do_what_their_names_say(instar):
    printed = {}
    for mutant in mutants_of(instar, "a.py", LOOPS, operators=["OIL", "RIL", "ZIL"]):
        output = subprocess.check_output([sys.executable, "-S", "-c", mutant.text], text=True, timeout=60)
        printed.setdefault(mutant.operator, []).append(output)
    assert printed == {"OIL": ["045", "045", "0124"], "RIL": ["21045", "21045"], "ZIL": ["45", "45", "012"]}


@pytest.mark.parametrize(
    ("header", "encoding", "line_end"),
    [
        ("", "utf-8-sig", "\n"),
        ("", "utf-8", "\r\n"),
        ("\f", "utf-8", "\r"),
        ("# coding: cp1252\n", "cp1252", "\n"),
    ],
)
def test_files_keep_their_encoding_and_line_ends(instar, header, encoding, line_end):
    def saved(text):
        return (header + text).replace("\n", line_end).encode(encoding)

    mutants = mutants_of(instar, "a.py", saved("é = a + b\nü = é - é\n"), operators=["AOR"])
    assert [mutant.text for mutant in mutants] == [
        saved("é = a - b\nü = é - é\n"),
        saved("é = a + b\nü = é + é\n"),
    ]


def test_a_syntax_error_is_located(instar):
    (instar.folder / "a.py").write_text("x = 1\ny = = 2\n")
    assert "a.py:2:5: invalid syntax" in instar.config("mutate", "mutation: {sources: [a.py]}", code=2).err


def test_strykers_columns_count_utf16_units(instar):
    (instar.folder / "a.py").write_text("x = len('é😀') + 1\n")
    answer = ["sh", "-c", 'sed "1d; s/.*/none/" $1 > $2', "{train}", "{test}", "{out}"]
    config = {
        "dataset": "lenses",
        "splits": 1,
        "subject": {"command": answer},
        "testing": {"metamorphic": [{"relation": "shuffle_rows", "cases": 1}], "skip": ["learns"]},
        "mutation": {"sources": ["a.py"], "operators": ["AOR"]},
    }
    assert instar.config("mutate", config, "-j1").report["mutants"][0]["column"] == 15
    (path,) = instar.folder.glob("reports/*.stryker.json")
    assert json.loads(path.read_text())["files"]["a.py"]["mutants"][0]["location"]["start"]["column"] == 16
