"""instar.run"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from instar.api.result import Result
from instar.api.workspace import Workspace


def run(config: str | os.PathLike[str], **options: Any) -> Result:
    """Checks the relations of a config file, as `instar metamorphic` does.

    The options are `only`, `skip`, `traits`, `seed`, `jobs`, `strict` and `output`, as in `check`.
    """
    if not isinstance(config, (str, os.PathLike)):
        raise ValueError(f"run takes the path of a config file, not a {type(config).__name__}")
    with Workspace("config", **options) as workspace:
        return workspace.run(Path(config))
