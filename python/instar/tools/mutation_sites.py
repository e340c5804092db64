"""mutation_sites.py FILE OUTPUT: writes where a Python file can be mutated, as JSON.

The file is parsed and never run. src/mutation/site.h describes the kinds of site.
"""

from __future__ import annotations

import ast
import codecs
import io
import itertools
import json
import re
import sys
import tokenize
from typing import Any

GAP = rb"(?:[\s\\]|#[^\r\n]*[\r\n])"
# From the end of an operand, past its closing brackets, to the next token.
OPERATOR = re.compile(
    rb"(?:%s|\))*(is%s+not\b|not%s+in|is|in|and|or|(?:\*\*|//|<<|>>|[^\s\w])=?)" % (GAP, GAP, GAP)
)
DELETABLE = (
    ast.Assign,
    ast.AugAssign,
    ast.Expr,
    ast.Return,
    ast.Break,
    ast.Continue,
    ast.Raise,
    ast.Delete,
)
# Fields that compute nothing at run time, or whose grammar allows few changes.
SKIPPED_FIELDS = {"annotation", "returns", "type_params", "pattern"}
# Places inside an f-string differ between versions of Python.
SKIPPED_NODES = {"JoinedStr", "TemplateStr", "TypeAlias"}


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


class Finder:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.encoding = tokenize.detect_encoding(io.BytesIO(source).readline)[0].replace("-sig", "")
        mark = len(codecs.BOM_UTF8) if source.startswith(codecs.BOM_UTF8) else 0
        self.lines = source[mark:].splitlines(keepends=True)
        self.line_starts = list(itertools.accumulate(map(len, self.lines), initial=mark))
        self.scope: list[str] = []
        self.sites: list[dict[str, object]] = []

    def offset(self, line: int, column: int) -> int:
        """`ast` counts columns in UTF-8 bytes, whatever the file's encoding."""
        before = self.lines[line - 1].decode(self.encoding).encode()[:column]
        return self.line_starts[line - 1] + len(before.decode().encode(self.encoding))

    def span(self, node: Any) -> tuple[int, int]:
        return self.offset(node.lineno, node.col_offset), self.offset(node.end_lineno, node.end_col_offset)

    def add(self, kind: str, start: int, end: int) -> None:
        self.sites.append({"kind": kind, "start": start, "end": end, "scope": ".".join(self.scope)})

    def token_after(self, node: ast.AST) -> tuple[int, int]:
        found = OPERATOR.match(self.source, self.span(node)[1])
        assert found
        return found.span(1)

    def visit(self, node: ast.AST) -> None:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or type(node).__name__ in SKIPPED_NODES:
            return
        if isinstance(node, DELETABLE) or (isinstance(node, ast.AnnAssign) and node.value):
            self.add("statement", *self.span(node))
        self.find_operators(node)
        self.find_constant(node)
        self.find_loop(node)
        outer = self.scope
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            self.scope = [*outer, node.name]
        for field, value in ast.iter_fields(node):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and field not in SKIPPED_FIELDS:
                    self.visit(child)
        self.scope = outer

    def find_operators(self, node: ast.AST) -> None:
        left_operands: list[ast.expr] = []
        if isinstance(node, ast.BinOp) and not is_text(node.left) and not is_text(node.right):
            left_operands = [node.left]
        elif isinstance(node, ast.AugAssign):
            left_operands = [node.target]
        elif isinstance(node, ast.BoolOp):
            left_operands = node.values[:-1]
        elif isinstance(node, ast.Compare):
            left_operands = [node.left, *node.comparators[:-1]]
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.UAdd, ast.USub)):
            start = self.span(node)[0]
            self.add("sign", start, start + 1)
        for operand in left_operands:
            self.add("operator", *self.token_after(operand))

    def find_constant(self, node: ast.AST) -> None:
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            self.add("number", *self.span(node))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            self.add("string" if node.value else "empty_string", *self.span(node))

    def find_loop(self, node: ast.AST) -> None:
        if isinstance(node, ast.For) or (isinstance(node, ast.comprehension) and not node.is_async):
            self.add("iterable", *self.span(node.iter))
        elif isinstance(node, ast.While):
            self.add("while_header", self.span(node)[0], self.token_after(node.test)[0])


def main(path: str, output: str) -> None:
    with open(path, "rb") as file:
        source = file.read()
    try:
        tree = ast.parse(source, path)
    except SyntaxError as error:
        sys.exit(f"{path}:{error.lineno or 1}:{error.offset or 1}: {error.msg}")
    finder = Finder(source)
    finder.visit(tree)
    with open(output, "w") as out:
        json.dump(finder.sites, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
