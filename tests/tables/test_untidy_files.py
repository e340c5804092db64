"""Files that bend their format's rules, or that have two readings."""

import csv
import io
import os
import random

import pytest
from support.programs import ROOT
from support.tables import counts, notes, read, refusal, save

CLEAN = "size,part,kind\n1.5,bolt,p\n2,nut,q\n3,nut,p\n"


def values(summary, column=0):
    found = summary["columns"][column]
    return found.get("values") or (found["min"], found["max"])


def test_a_quote_inside_a_field_is_text(instar):
    assert values(read(instar, CLEAN.replace("bolt", '2" pipe')), 1) == ['2" pipe', "nut"]
    assert values(read(instar, '1,"a;b",p\n2,"c;d",q\n3,"a;b",p\n'), 1) == ["a;b", "c;d"]
    assert "a quote is misplaced" in refusal(instar, CLEAN.replace("bolt", '"2" pipe"'))


def test_quotes_are_read_as_pythons_csv_reads_them(instar):
    draw = random.Random(0)
    pieces = ['2"', 'a""b', 'x"y"', '"q,\nr"', '"s""t"', "u"]
    text = "a,b,kind\n" + "".join(f"{draw.choice(pieces)},{draw.choice(pieces)},p\n" for _ in range(60))
    _, *rows = csv.reader(io.StringIO(text))
    summary = read(instar, text + "\nThe end\n")
    assert summary["rows"] == 60 and f"from line {text.count(chr(10)) + 2} on" in notes(summary)
    assert [values(summary, i) for i in (0, 1)] == [
        list(dict.fromkeys(row[i] for row in rows)) for i in (0, 1)
    ]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (CLEAN + "\x1a", ""),
        (CLEAN.strip() + "\x1a\r\n", ""),
        (CLEAN + "Source: us\n", "below the table ('Source: us'), from line 5 on"),
        (CLEAN + "\nSource: us, 2020\n# more\n", "below the table ('Source: us'), from line 6 on"),
    ],
)
def test_what_follows_the_rows_is_left_out(instar, text, note):
    summary = read(instar, text)
    assert summary["class_counts"] == {"p": 2, "q": 1}
    assert note in notes(summary) and len(summary["notes"]) == bool(note)


@pytest.mark.parametrize("end", ["4,nut\n", "\n4\n", "Remark\n4,nut,p\n", "nut,4\n"])
def test_a_damaged_row_is_no_footer(instar, end):
    assert "but most rows have 3" in refusal(instar, CLEAN + end)


@pytest.mark.parametrize(
    ("mark", "cells", "span"),
    [
        (",", ["13,941,842", "65,034.5", "-1,00,000"], (-100000, 13941842)),
        (".", ["8.771", "59.415", "12"], (12, 59415)),
        ("space", ["1 234,5", "1\u00a0000\u202f000", "-7 000"], (-7000, 1000000)),
        ("'", ["1'234.5", "2\u2019000", "9'000"], (1234.5, 9000)),
    ],
)
def test_the_note_names_the_flag_that_reads_thousands(instar, mark, cells, span):
    text = "takings;kind\n" + "".join(f"{cell};p\n" for cell in cells)
    assert mark in notes(read(instar, text)).split("(--thousands ")[1]
    summary = read(instar, text, "--thousands", mark)
    assert (values(summary), summary["notes"]) == (span, [])


def test_thousands_change_only_whole_groups(instar):
    assert not read(instar, "x;y;kind\n8.771;0.5;p\n1.250;2;q\n")["notes"]
    odd = ["1,5", "12,34", "1234,567", "0,123"]
    assert values(read(instar, "x;kind\n" + ";p\n".join(odd) + ";p\n", "--thousands", ",")) == odd
    assert "must differ" in refusal(instar, CLEAN, "--thousands", ",", "--decimal", ",")


def test_na_among_codes_gets_a_note(instar):
    text = "x,region,kind\n1,EU,p\n2,NA,q\n3,AS,p\n"
    assert "'region' on line 3" in notes(read(instar, text)) and "--missing ''" in notes(read(instar, text))
    assert values(read(instar, text, "--missing", ""), 1) == ["EU", "NA", "AS"]


def test_arff_is_read_as_weka_reads_it(instar):
    head = "@relation r\n@attribute x real\n@attribute s string\n@attribute y {'?',q}\n@data\n"
    summary = read(instar, head + "Infinity,'caf\\351','?'\n-2,'a\\tb\\1018',q\n1,x,?\n")
    assert counts(summary) == (2, 2, 2, 0) and summary["class_counts"] == {"?": 1, "q": 1}
    assert (values(summary), values(summary, 1)) == ((-2, None), ["café", "a\tbA8"])


def test_an_infinite_cell_does_not_spoil_the_change_of_its_column(instar):
    head = "@relation r\n@attribute x real\n@attribute y {p,q}\n@data\n"
    name = save(instar, head + "Infinity,p\n-Infinity,q\n1,p\n2,q\n" * 5, "a.arff")
    flags = ["--require", "affine", "--only", "affine"]
    assert instar("check", name, "--builtin", "id3", *flags, code=0).statuses == ["PASS"]


def test_libsvm_labels_are_numbers(instar):
    assert read(instar, "+1 1:1\n1 1:2\n1.0 1:3\n-1 1:4\n-1e0 1:5\n")["class_counts"] == {"+1": 3, "-1": 2}


def test_a_file_name_need_not_be_utf8(instar):
    name = save(instar, (ROOT / "data/lenses.csv").read_bytes(), os.fsdecode(b"caf\xe9.csv"))
    (instar.folder / os.fsdecode(b"mod\xe8le.sh")).write_text(
        'sed "1d; s/.*/$(tail -n 1 $1 | sed s/.*,//)/" $2 > $3'
    )
    command = ["sh", os.fsdecode(b"mod\xe8le.sh"), "{train}", "{test}", "{out}"]
    flags = ["--test", name, "--only", "shuffle_rows", "--require", "shuffle_rows", "--skip", "learns"]
    (outcome,) = instar("check", name, *flags, "--", *command, code=1).outcomes
    assert instar("replay", outcome["evidence"]["counterexample"], code=1).statuses == ["FAIL"]
