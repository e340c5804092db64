"""Finds where the user's source keeps the best weights so far, as in

if loss < lowest:
    lowest, kept = loss, weights
"""

from __future__ import annotations

import ast
import linecache
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from instar.adapters.user_code import is_own_file

FUNCTIONS, LOOPS = (ast.FunctionDef, ast.Lambda), (ast.For, ast.While)
ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


@dataclass(frozen=True)
class Site:
    names: tuple[str, ...]  # Of all that is kept: variables, or attributes of them.
    untouched: tuple[str, ...]  # Those of them that training does not go on working with.
    branch: range  # The lines that keep it.
    loop: range  # Empty in a function that is itself called for each epoch.


def lines_of(first: ast.stmt, last: ast.stmt) -> range:
    return range(first.lineno, (last.end_lineno or last.lineno) + 1)


def assignments(branch: list[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Each target with its value, as text."""
    for statement in branch:
        if isinstance(statement, ast.Assign):
            target, value = statement.targets[0], statement.value
            if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
                yield from zip(map(ast.unparse, target.elts), map(ast.unparse, value.elts))
            else:
                yield ast.unparse(target), ast.unparse(value)


def kept_with_a_record(test: ast.expr, branch: list[ast.stmt]) -> list[str]:
    """The branch's other targets but reset counters, if it sets one side of a comparison to the other."""
    compared = {
        ast.unparse(part)
        for node in ast.walk(test)
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ORDERINGS)
        for part in ast.walk(node)
        if isinstance(part, (ast.Name, ast.Attribute, ast.Call))
    }
    assigned = list(assignments(branch))
    if not any(target in compared and value in compared for target, value in assigned):
        return []
    return [target for target, value in assigned if target not in compared and value != "0"]


def is_read_in(node: ast.AST, name: str) -> bool:
    """A branch that ends the loop does not count, as it may restore the weights."""
    if isinstance(getattr(node, "ctx", None), ast.Load) and ast.unparse(node) == name:
        return True
    ends_loop = isinstance(node, ast.If) and isinstance(node.body[-1], (ast.Break, ast.Return))
    left_out = node.body if isinstance(node, ast.If) and ends_loop else []
    return any(is_read_in(child, name) for child in ast.iter_child_nodes(node) if child not in left_out)


def sites_below(node: ast.AST, around: ast.AST) -> Iterator[Site]:
    """`around` is the nearest loop or function."""
    if isinstance(node, ast.If):
        loop = lines_of(around, around) if isinstance(around, LOOPS) else range(0)
        for branch in (node.body, node.orelse):
            kept = kept_with_a_record(node.test, branch)
            untouched = tuple(name for name in kept if (loop or "." in name) and not is_read_in(around, name))
            if untouched and branch[0].lineno > node.lineno:
                yield Site(tuple(kept), untouched, lines_of(branch[0], branch[-1]), loop)
    for child in ast.iter_child_nodes(node):
        yield from sites_below(child, node if isinstance(node, FUNCTIONS + LOOPS) else around)


@cache
def sites_in(path: str) -> dict[tuple[str, int], list[Site]]:
    """By the name and the first line of their function."""
    if not is_own_file(path):
        return {}
    try:
        tree = ast.parse("".join(linecache.getlines(path)))
    except (SyntaxError, ValueError):  # The file is not the source that runs.
        return {}
    found = {
        (node.name, node.decorator_list[0].lineno if node.decorator_list else node.lineno): list(
            sites_below(node, node)
        )
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
    }
    return {function: sites for function, sites in found.items() if sites}
