"""Prints, as JSON, what this interpreter can import: its version, its packages and its other folders."""

from __future__ import annotations

import json
import os
import sys
import zlib
from urllib.parse import unquote


def contents(*path: str) -> bytes:
    try:
        with open(os.path.join(*path), "rb") as file:
            return file.read()
    except OSError:
        return b""


def main() -> None:
    packages: dict[str, str] = {}
    folders: list[str] = []
    library = os.path.dirname(os.__file__)
    own_folder = os.path.dirname(os.path.realpath(__file__))
    for place in filter(os.path.exists, sys.path):
        if os.path.basename(place) not in ("site-packages", "dist-packages"):
            if not place.startswith(library) and os.path.realpath(place) != own_folder:
                folders.append(place)
            continue
        for name in sorted(os.listdir(place)):
            if not name.endswith((".dist-info", ".egg-info")):
                continue
            # RECORD holds each file's hash, so it changes when the same version is installed from new code.
            package = name.partition("-")[0]
            packages[package] = (
                f"{packages.get(package, '')} {name} {zlib.crc32(contents(place, name, 'RECORD'))}"
            )
            origin = json.loads(contents(place, name, "direct_url.json") or "{}")
            if origin.get("dir_info", {}).get("editable"):
                folders.append(unquote(origin["url"][len("file://") :]))
    with open(sys.argv[1], "w") as out:
        json.dump({"version": sys.version, "packages": packages, "folders": folders}, out)


if __name__ == "__main__":
    main()
