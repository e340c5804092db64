"""Rewrites a Parquet file, an Excel workbook or JSON Lines as CSV, for src/data/tables/convert.c.

Usage: convert_table.py FORMAT FILE OUT.csv REMARKS.json DECIMAL_MARK

True numbers are written with the decimal mark that the user gave for numbers stored as text.
"""

from __future__ import annotations

import csv
import datetime
import importlib
import json
import re
import shlex
import sys
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

MAX_ROWS, MAX_CELLS = 10_000_000, 250_000_000
ALWAYS_UNPACKED, MOST_GROWTH = 64 << 20, 200


class Refusal(Exception):
    pass


@dataclass
class Remarks:
    notes: list[str] = field(default_factory=list)
    text_columns: list[int] = field(default_factory=list)  # Those that the file declares as such.
    n_index_columns: int = 0
    error: str | None = None


def need(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        package = module.partition(".")[0]
        command = f"{shlex.quote(sys.executable)} -m pip install {package}"
        raise Refusal(f"needs {package}; run `{command}`, or set INSTAR_PYTHON to one that has it") from None


def check_size(n_rows: int, n_columns: int) -> None:
    if n_rows > MAX_ROWS or n_rows * n_columns > MAX_CELLS:
        raise Refusal(f"more than the limit of {MAX_ROWS} rows or {MAX_CELLS} cells; use a sample")


def note_nested(name: str, remarks: Remarks) -> None:
    remarks.notes.append(f"column '{name}' holds lists or objects, each of which is read as one category")


def note_fractions(name: str, texts: list[Any], remarks: Remarks) -> None:
    """One slip makes pandas store a whole column of measurements as strings. Whole numbers may be codes."""
    if 2 * sum(bool(re.fullmatch(r"-?\d+[.,]\d+", text or "")) for text in texts) > sum(map(bool, texts)):
        remarks.notes.append(f"column '{name}' holds numbers as strings, so it is read as categories")


def holds_bytes(kind: Any) -> bool:
    return "binary" in str(kind) or "uuid" in str(kind)


def bytes_text(value: bytes) -> str:
    """Hive and Impala store texts as plain bytes. Other bytes are shown in hexadecimal."""
    text = value.decode(errors="replace")
    return value.hex() if "\0" in text or "\ufffd" in text else text


def parquet_texts(cells: Any, decimal: str) -> list[Any]:
    arrow, compute = need("pyarrow"), need("pyarrow.compute")
    if arrow.types.is_floating(cells.type):
        cells = compute.if_else(compute.is_nan(cells), None, cells)
    if arrow.types.is_boolean(cells.type) or arrow.types.is_nested(cells.type):
        return list(cells.to_pylist())
    if holds_bytes(cells.type):
        return [each if each is None else bytes_text(each) for each in cells.cast("large_binary").to_pylist()]
    texts = cells.cast(arrow.string())
    if arrow.types.is_floating(cells.type) or arrow.types.is_decimal(cells.type):
        # Rounding leaves -0, which as a label would be a class of its own.
        texts = compute.if_else(compute.equal(texts, "-0"), "0", texts)
        texts = compute.replace_substring(texts, ".", decimal)
    return list(texts.to_pylist())


def holds_periods(column: Any) -> bool:
    """Only once pandas is imported does pyarrow know the type."""
    return "pandas.period" in f"{column.type} {column.metadata}"


def parquet_rows(path: str, decimal: str, remarks: Remarks) -> Iterator[Any]:
    types, file = need("pyarrow").types, need("pyarrow.parquet").ParquetFile(path)
    schema = file.schema_arrow
    check_size(file.metadata.num_rows, len(schema))
    # pandas stores its index after the columns, where it would be taken for the label.
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    order = sorted(range(len(schema)), key=lambda column: schema[column].name not in index)
    remarks.n_index_columns = sum(name in index for name in schema.names)
    for place, column in enumerate(schema[each] for each in order):
        if types.is_nested(column.type):
            note_nested(column.name, remarks)
        elif types.is_dictionary(column.type) or "string" in str(column.type) or holds_bytes(column.type):
            remarks.text_columns.append(place)
        elif types.is_duration(column.type) or holds_periods(column):
            remarks.notes.append(f"column '{column.name}' holds spans of time, which are read as numbers")
    yield [schema[column].name for column in order]
    batches = file.iter_batches(max(1, 1_000_000 // max(1, len(order))), use_threads=False)
    for number, batch in enumerate(batches):
        texts = [parquet_texts(batch[column], decimal) for column in order]
        for place in remarks.text_columns if number == 0 else ():
            note_fractions(schema[order[place]].name, texts[place][:1000], remarks)
        yield from zip(*texts)


def check_workbook(path: str) -> None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    if not any(member.filename == "xl/workbook.xml" for member in members):
        raise Refusal("is a zip archive, but no Excel workbook; unpack it, or save the table as .xlsx or CSV")
    packed = sum(member.compress_size for member in members)
    if sum(member.file_size for member in members) > max(ALWAYS_UNPACKED, MOST_GROWTH * packed):
        raise Refusal(f"unpacks to more than {MOST_GROWTH} times its size; save the table as CSV")


def excel_value(cell: Any, decimal: str) -> Any:
    if isinstance(cell.value, float):
        return repr(cell.value).replace(".", decimal)
    if isinstance(cell.value, str):
        return cell.value.replace("_x000D_", "\r")  # Excel's escape, which openpyxl leaves in.
    is_day = isinstance(cell.value, datetime.datetime) and cell.value.time() == datetime.time()
    return cell.value.date() if is_day else cell.value


def sheet_cells(sheet: Any, decimal: str) -> list[list[Any]]:
    """The rows without their empty ends."""
    sheet.reset_dimensions()  # Some programs write wrong ones.
    rows, width = [], 0
    for cells in sheet.iter_rows():
        row = [excel_value(cell, decimal) for cell in cells]
        while row and row[-1] is None:
            row.pop()
        rows.append(row)
        width = max(width, len(row))
        check_size(len(rows) if row else 0, width)
    return rows


def asks_for_calculation(path: str) -> bool:
    """openpyxl says so of every workbook that does not deny it."""
    with zipfile.ZipFile(path) as archive:
        return bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))


def check_formulas(path: str, sheet: Any) -> None:
    """A script that writes a formula stores no result, or 0 for each as XlsxWriter does. Neither is data."""
    formulas = need("openpyxl").load_workbook(path, read_only=True)[sheet.title]
    formulas.reset_dimensions()
    results = [
        result
        for row, results_row in zip(formulas.iter_rows(), sheet.iter_rows())
        for formula, result in zip(row, results_row)
        if formula.data_type == "f"
    ]
    if all(cell.value == 0 for cell in results) and asks_for_calculation(path):
        hollow = results
    else:
        hollow = [cell for cell in results if cell.value is None and cell.data_type == "n"]
    if hollow:
        place = hollow[0].coordinate
        raise Refusal(f"the formula in {place} has no result; recalculate and save it in a spreadsheet")


def fill_merged_cells(rows: list[list[Any]], ranges: list[str], remarks: Remarks) -> None:
    """Only the first cell of a range holds its value. A title must not spread, so values only go down."""
    for each in ranges:
        left, top, _, bottom = need("openpyxl.utils").range_boundaries(each)
        value = rows[top - 1][left - 1] if top <= len(rows) and left <= len(rows[top - 1]) else None
        for index in range(top, min(bottom, len(rows))):
            if value is None or not rows[index] or rows[index][left - 1] is not None:
                break
            rows[index][left - 1] = value
    if ranges:
        remarks.notes.append(
            f"merged cells, such as {ranges[0]}, fill each of their rows, in their first column"
        )


def find_margin(rows: list[list[Any]]) -> int:
    """The number of empty columns at the left."""
    return min((next(i for i, cell in enumerate(row) if cell is not None) for row in rows if row), default=0)


def excel_rows(path: str, decimal: str, remarks: Remarks) -> Iterator[Any]:
    check_workbook(path)
    book = need("openpyxl").load_workbook(path, read_only=True, data_only=True)
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if not shown:
        raise Refusal("has no sheet of cells that is not hidden")
    for sheet in shown:
        rows = sheet_cells(sheet, decimal)
        margin, width = find_margin(rows), max(map(len, rows), default=0)
        if width - margin > 1:  # One column is more likely a cover sheet.
            break
    with sheet._get_source() as source:  # A sheet that is read row by row does not tell its merged cells.
        xml = source.read().decode(errors="replace")
    if re.search(r"<(\w+:)?f[\s/>]", xml):
        check_formulas(path, sheet)
    if len(shown) > 1:
        advice = "to read another, move it to the front"
        remarks.notes.append(f"of its {len(shown)} sheets, '{sheet.title}' is read; {advice}")
    rows = [row and row + [None] * (width - len(row)) for row in rows]
    fill_merged_cells(rows, re.findall(r'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', xml), remarks)
    yield from (row[margin:] for row in rows)


def distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError(f"the key '{Counter(key for key, _ in pairs).most_common(1)[0][0]}' is repeated")
    return found


def json_objects(path: str, decimal: str) -> Iterator[dict[str, Any]]:
    """Numbers stay as they are written. A blank line gives an empty object, and so keeps its place."""
    decoder = json.JSONDecoder(
        parse_float=lambda text: text.replace(".", decimal),
        parse_int=str,
        parse_constant=lambda word: None if word == "NaN" else word,
        object_pairs_hook=distinct_keys,
    )
    with open(path, encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            try:
                found = decoder.decode(line) if line.strip() else {}
                if not isinstance(found, dict):
                    raise ValueError("it is another kind of value")
            except ValueError as error:
                cause = getattr(error, "msg", error)
                advice = "write one object a line, as pandas does with orient='records', lines=True"
                raise Refusal(f"line {number} is no JSON object ({cause}); {advice}") from None
            yield found


def json_rows(path: str, decimal: str, remarks: Remarks) -> Iterator[Any]:
    shapes: Counter[tuple[str, ...]] = Counter()
    nested: dict[str, None] = {}
    for row in filter(None, json_objects(path, decimal)):
        shapes[tuple(row)] += 1
        nested.update((key, None) for key, value in row.items() if isinstance(value, (list, dict)))
    n_rows = sum(shapes.values())
    if n_rows == 1 and nested:
        raise Refusal(
            "is one JSON object; write one a line, as pandas does with orient='records', lines=True"
        )
    # The last column is the label, so a key that only some lines have must not take that place.
    last_keys = Counter[str]()
    for keys, count in shapes.items():
        last_keys[keys[-1]] += count
    last = [key for key, _ in last_keys.most_common(1)]
    by_length = sorted(shapes, key=len, reverse=True)
    names = [*dict.fromkeys(key for keys in by_length for key in keys if [key] != last), *last]
    check_size(n_rows, len(names))
    if any(len(keys) < len(names) for keys in shapes):
        absent = next(name for name in names if name not in by_length[-1])
        remarks.notes.append(
            f"some lines lack a key that others have, such as '{absent}'; those cells are missing"
        )
    for name in nested:
        note_nested(name, remarks)
    yield names
    yield from ([row.get(name) for name in names] for row in json_objects(path, decimal))


READERS = {"parquet": parquet_rows, "xlsx": excel_rows, "jsonl": json_rows}


def main(kind: str, path: str, out: str, remarks_path: str, decimal: str) -> None:
    warnings.simplefilter("ignore")
    remarks = Remarks()
    try:
        with open(out, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            csv.writer(file).writerows(READERS[kind](path, decimal, remarks))
    except Refusal as refusal:
        remarks.error = str(refusal)
    except Exception as error:  # Each library has its own exceptions for a damaged file.
        remarks.error = f"cannot read it as {kind}: {type(error).__name__}: {error}"
    with open(remarks_path, "w", encoding="utf-8", errors="replace") as file:
        json.dump(asdict(remarks), file, ensure_ascii=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
