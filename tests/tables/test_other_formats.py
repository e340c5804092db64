"""Compressed tables, Parquet, Excel and JSON Lines give what the same rows give as CSV."""

import bz2
import csv
import datetime
import gzip
import importlib
import importlib.util
import io
import json
import lzma
import pickle
import re
import struct
import tarfile
import uuid
import zipfile

import pytest
from support.programs import ROOT, need_peer
from support.tables import inspect, notes, read, refusal, save

NAMES = ["size", "town", "day", "kind"]
ROWS = [
    [8.771, "Zürich", datetime.date(2024, 2, 1), "p"],
    [None, 'a,"b"\nc', datetime.date(2024, 2, 2), "q"],
    [-3e-07, None, datetime.date(2024, 2, 1), "p"],
]
ARFF = b"@relation r\n@attribute x numeric\n@attribute y {p,q}\n@data\n1,p\n2,q\n"


def peer(module):
    need_peer(importlib.util.find_spec(module.partition(".")[0]), module)
    return importlib.import_module(module)


def as_csv():
    text = io.StringIO()
    csv.writer(text).writerows([NAMES, *ROWS])
    return text.getvalue().encode()


def as_json_lines():
    objects = ({name: cell for name, cell in zip(NAMES, row) if cell is not None} for row in ROWS)
    return "".join(json.dumps(each, default=str) + "\r\n" for each in objects).encode("utf-8-sig")


def parquet(table):
    file = io.BytesIO()
    peer("pyarrow.parquet").write_table(table, file)
    return file.getvalue()


def zstd(data):
    return peer("pyarrow").compress(data, "zstd", asbytes=True)


def pzstd(data):
    frame = zstd(data)
    return struct.pack("<3I", 0x184D2A50, 4, len(frame)) + frame


def workbook(merged=(), **sheets):
    book, file = peer("openpyxl").Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(file)
    return file.getvalue()


def content(summary):
    return [summary[key] for key in ("rows", "label", "class_counts", "columns")]


FORMS = {
    "gzip": (lambda: gzip.compress(as_csv()), "csv"),
    "bzip2": (lambda: bz2.compress(as_csv()), "csv"),
    "xz": (lambda: lzma.compress(as_csv()), "csv"),
    "zstd": (lambda: zstd(as_csv()), "csv"),
    "pzstd": (lambda: pzstd(as_csv()), "csv"),
    "jsonl": (as_json_lines, "jsonl"),
    "jsonl gzip": (lambda: gzip.compress(as_json_lines()), "jsonl"),
    "parquet": (lambda: parquet(peer("pyarrow").table(list(map(list, zip(*ROWS))), NAMES)), "parquet"),
    "xlsx": (lambda: workbook(data=[["Harvest"], [], NAMES, *ROWS, [], ["Source: us"]]), "xlsx"),
}


@pytest.mark.parametrize(("make", "name"), FORMS.values(), ids=FORMS)
def test_each_format_gives_the_csvs_table(instar, make, name):
    """Marks of thousands are for texts. Here they would turn 8.771 into 8771."""
    summary = read(instar, make(), *([] if name == "csv" else ["--thousands", "."]))
    assert summary["format"] == name
    assert content(summary) == content(read(instar, as_csv()))
    assert summary["columns"][0] == {
        "name": "size",
        "type": "numeric",
        "missing": 1,
        "min": -3e-07,
        "max": 8.771,
    }


def test_compressed_arff(instar):
    assert inspect(instar, save(instar, gzip.compress(ARFF), "a.arff.gz"))["format"] == "arff"


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_damage_in_compressed_data_is_not_read_as_rows(instar, pack):
    packed = pack((ROOT / "data/iris.csv").read_bytes())
    for damaged in (packed[:-30], packed[:300] + bytes([packed[300] ^ 1]) + packed[301:]):
        assert "cut short" in refusal(instar, damaged)


def test_parquet_keeps_its_types_and_pandas_index_is_no_label(instar):
    pandas = peer("pandas")
    frame = pandas.DataFrame({"zip": ["007", "NA", "7"], "x": [0.1, 2, 3], "y": [1, 0, 1]}, index=[9, 4, 6])
    summary = read(instar, parquet(peer("pyarrow").Table.from_pandas(frame.astype({"x": "float32"}))))
    assert (summary["label"], summary["class_counts"]) == ("y", {"1": 2, "0": 1})
    assert summary["columns"] == [
        {"name": "zip", "type": "nominal", "missing": 0, "values": ["007", "NA", "7"]},
        {"name": "x", "type": "numeric", "missing": 0, "min": 0.1, "max": 3},
    ]


def test_a_workbook_says_which_sheet_is_read_and_refuses_a_formula_without_a_result(instar):
    rows = [["x", "y"], [1, "p"], [2, "q"]]
    assert "'first' is read" in notes(read(instar, workbook(first=rows, second=rows[:2])))
    assert "the formula in A4 has no result" in refusal(instar, workbook(first=[*rows, ["=A2+A3", "p"]]))


def test_parquet_bytes_are_texts_and_minus_zero_is_no_class(instar):
    columns = {
        "zip": [b"007", b"NA", b"\xff\0"],
        "key": [uuid.UUID(int=each) for each in (255, 254, 255)],
        "wait": [datetime.timedelta(each) for each in range(3)],
        "price": ["1.5", "2.5", "ask"],
        "y": [0.0, -0.0, 1.0],
    }
    summary = read(instar, parquet(peer("pyarrow").table(columns)))
    assert summary["class_counts"] == {"0": 2, "1": 1}
    assert summary["columns"][0]["values"] == ["007", "NA", "ff00"]
    assert len(summary["columns"][1]["values"]) == 2
    assert "'wait' holds spans of time" in notes(summary)
    assert "'price' holds numbers as strings" in notes(summary) and "'zip'" not in notes(summary)


def with_results(book, results, calculation):
    """As XlsxWriter stores formulas, and a spreadsheet."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            text = re.sub(
                "</f><v ?(/>|></v>)", lambda _: f"</f><v>{results.pop(0)}</v>", old.read(name).decode()
            )
            new.writestr(name, text.replace('fullCalcOnLoad="1"', calculation))
    return file.getvalue()


def test_zeros_that_stand_in_for_results_are_refused(instar):
    book, asked = workbook(data=[["x", "y"], ["=1-1", "p"], ["=2-1", "q"]]), 'fullCalcOnLoad="1"'
    assert "the formula in A2 has no result" in refusal(instar, with_results(book, [0, 0], asked))
    assert read(instar, with_results(book, [0, 1], asked))["columns"][0]["max"] == 1
    assert read(instar, with_results(book, [0, 0], ""))["columns"][0]["max"] == 0


def test_a_sheet_reads_as_it_looks(instar):
    rows = [
        ["Harvest"],
        ["id", "town", "y"],
        [1, "Ulm", "p"],
        [2, None, "q_x000D_"],
        [3, "Bonn", "q"],
        [4, "Ulm"],
    ]
    book = workbook(["B1:D1", "C3:C4", "D5:D6"], cover=[[None, "Hello"]], data=[[None, *row] for row in rows])
    summary = read(instar, book)
    assert content(summary) == content(read(instar, "town,y\nUlm,p\nUlm,q\nBonn,q\nUlm,q\n"))
    assert "merged cells" in notes(summary)


def test_half_an_emoji_is_no_missing_cell(instar):
    column = read(instar, '{"x": "\\ud83d", "y": 0}\n{"x": "a", "y": 1}\n')["columns"][0]
    assert column["values"] == ["\\ud83d", "a"]


def test_the_extension_of_json_lines_counts_when_compressed(instar):
    name = save(instar, gzip.compress(b"[1,2,0]\n[2,3,1]\n"), "a.jsonl.gz")
    assert "line 1 is no JSON object" in instar("inspect", name, code=2).err


def test_numbers_stored_as_text_on_a_sheet_behind_the_cover(instar):
    book = workbook(cover=[["Harvest"]], data=[["x", "y"], ["1.234,5", "p"], [8.771, "q"], ["2.000", "q"]])
    column = read(instar, book, "--thousands", ".")["columns"][0]
    assert (column["min"], column["max"]) == (8.771, 2000)


def test_a_stray_key_of_json_lines_is_no_label(instar):
    summary = read(
        instar,
        '{"x": 1, "y": "p", "seen": [1]}\n{"x": 2, "y": "q"}\n{"y": "q", "x": 3}\n{"x": 4, "y": "q"}\n',
    )
    assert (summary["label"], summary["class_counts"]) == ("y", {"p": 1, "q": 3})
    assert "such as 'seen'" in notes(summary) and "holds lists or objects" in notes(summary)


def zipped_csv():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a.csv", as_csv())
    return file.getvalue()


REFUSALS = {
    "line 3 is no JSON object": '{"x": 1, "y": 0}\n\n{"x": 2,\n',
    "the key 'x' is repeated": '{"x": 1, "x": 2, "y": 0}\n',
    "orient='records', lines=True": '[{"x": 1, "y": 0}]',
    "is one JSON object": '{"x": {"0": 1}, "y": {"0": 1}}',
    "table.csv:3:1: 'Infinity' is not a finite": '{"x": 1.5, "y": 0}\n' * 2 + '{"x": Infinity, "y": 1}\n',
    "no Excel workbook": zipped_csv(),
    "a tar archive": gzip.compress(tarfile.TarInfo("a.csv").tobuf(), mtime=0),
    "a pickle": pickle.dumps(ROWS),
    "a Feather file": b"ARROW1\0\0\xff",
    "old or encrypted Excel workbook": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0",
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_refusals(instar, cause):
    assert cause in refusal(instar, REFUSALS[cause])


def test_a_missing_package_is_named(instar, tmp_path):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nexec "{instar.environment()["INSTAR_PYTHON"]}" -S "$@"\n')
    python.chmod(0o755)
    message = instar("inspect", save(instar, b"PAR1\x15\0"), code=2, INSTAR_PYTHON=python).err
    assert message.startswith("table.csv: ") and "-m pip install pyarrow" in message
