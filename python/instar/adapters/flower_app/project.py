"""Reads an app's pyproject.toml, and loads the two parts that it names."""

from __future__ import annotations

import difflib
import functools
import importlib
import os
import sys
from typing import Any, NamedTuple

from flwr.common.config import flatten_dict

from instar.adapters.user_code import find_member
from instar.worker.failures import Mistake

tomllib = importlib.import_module("tomllib" if sys.version_info >= (3, 11) else "tomli")  # As Flower does.


class Project(NamedTuple):
    folder: str
    server: str  # Such as my_app.server_app:app.
    client: str
    run_config: dict[str, Any]


def overridden(run_config: dict[str, Any], params: dict[str, Any]) -> dict[str, Any]:
    try:
        params = flatten_dict(params)
    except ValueError:
        raise Mistake("each of an app's params must be a number, a text, true or false") from None
    for key in params:
        if key not in run_config:
            near = difflib.get_close_matches(key, run_config, n=1)
            advice = f"; did you mean '{near[0]}'?" if near else ""
            raise Mistake(f"params has '{key}', but the app's [tool.flwr.app.config] does not{advice}")
    return {**run_config, **params}


def read_project(folder: str, params: dict[str, Any]) -> Project:
    path = os.path.join(os.path.expanduser(folder), "pyproject.toml")
    try:
        with open(path, "rb") as file:
            app = tomllib.load(file).get("tool", {}).get("flwr", {}).get("app", {})
        run_config = flatten_dict(app.get("config"))
    except OSError as error:
        raise Mistake(f"app must be a folder with a pyproject.toml; {path}: {error.strerror}") from None
    except ValueError as error:
        raise Mistake(f"{path}: {error}") from None
    server, client = (app.get("components", {}).get(part) for part in ("serverapp", "clientapp"))
    if not all(isinstance(name, str) and ":" in name for name in (server, client)):
        raise Mistake(
            f"{path} needs serverapp and clientapp under [tool.flwr.app.components], "
            'such as "my_app.server_app:app"'
        )
    return Project(os.path.dirname(os.path.abspath(path)), server, client, overridden(run_config, params))


def load_component(reference: str, kind: type) -> Any:
    name, _, path = reference.partition(":")
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise Mistake(f"pyproject.toml names {reference}, but there is no module '{name}'") from None
        raise
    component = functools.reduce(lambda owner, part: find_member(owner, part, name), path.split("."), module)
    if not isinstance(component, kind):
        raise Mistake(f"{reference} is a {type(component).__name__}, not a {kind.__name__}")
    return component
