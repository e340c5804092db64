"""Reads from a program's source what it will import, so that the first run need not load it a second time."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder

from instar.adapters.user_code import is_own_file

# After a statement with such words, an import may give something else than it would in the worker.
CHANGES_IMPORTS = ({"environ"}, {"load_dotenv"}, {"sys", "path", "insert"})
# By a package and a word in the source: a slow module that the package imports only when it is used.
LATE_IMPORTS = {("torch", "optim"): "torch._dynamo"}


def is_installed(spec: ModuleSpec) -> bool:
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return not any(is_own_file(str(place)) for place in places)


def words_in(tree: ast.AST) -> set[str]:
    fields = ("id", "attr", "name", "module")
    texts = (getattr(node, field, None) for node in ast.walk(tree) for field in fields)
    return {word for text in texts if isinstance(text, str) for word in text.split(".")}


def imported_by(statement: ast.stmt) -> Iterator[str]:
    """Each name after its packages. What follows `from x import` may be no module."""
    names = []
    if isinstance(statement, ast.Import):
        names = [alias.name for alias in statement.names]
    elif isinstance(statement, ast.ImportFrom) and not statement.level:
        names = [f"{statement.module}.{alias.name}" for alias in statement.names]
    for parts in (name.split(".") for name in names):
        yield from (".".join(parts[: count + 1]) for count in range(len(parts)))


class SourceReader:
    """Follows the imports at the top level of the program and of the modules beside it."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.names: list[str] = []
        self.words: set[str] = set()
        self.stopped = False

    def read(self, path: str) -> None:
        try:
            with open(path, "rb") as file:
                tree = ast.parse(file.read())
        except (OSError, SyntaxError, ValueError, RecursionError):
            return  # The run will say so.
        for statement in tree.body:
            words = words_in(statement)
            self.words |= words
            if not isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
                self.stopped |= any(sign <= words for sign in CHANGES_IMPORTS)
            for name in imported_by(statement):
                if not self.stopped and name not in self.names:
                    self.follow(name)

    def follow(self, name: str) -> None:
        self.names.append(name)
        *packages, module = name.split(".")
        spec = PathFinder.find_spec(module, [os.path.join(self.folder, *packages)])
        if spec and spec.origin and spec.origin.endswith(".py"):
            self.read(spec.origin)

    def predicted(self) -> list[str]:
        late = [module for (package, word), module in LATE_IMPORTS.items() if {package, word} <= self.words]
        return self.names + late


def predict_imports(path: str) -> list[str]:
    """In order, and with the user's own modules among them."""
    reader = SourceReader(os.path.dirname(path))
    reader.read(path)
    return reader.predicted()


def predict_module_imports(folder: str, modules: list[str]) -> list[str]:
    """The same for modules that are imported from the folder."""
    reader = SourceReader(folder)
    for module in modules:
        reader.follow(module)
    return reader.predicted()
