"""Answers the request that src/federated/config/hub.c makes."""

from __future__ import annotations

import json
import os
from typing import Any

import datasets
import numpy as np

from instar.adapters.hub.columns import read_images, read_texts, read_tokens
from instar.worker.channel import Channel
from instar.worker.failures import Mistake, summary
from instar.worker.protocol import Message

HELD_OUT_SEED, MOST_HELD_OUT = 786, 10_000  # FLTest's.


def load(name: str) -> Any:
    try:
        splits = datasets.load_dataset(os.path.expanduser(name))
    except (OSError, RuntimeError, ValueError) as error:
        raise Mistake(f"'{name}' could not be read from such a folder or the Hub: {summary(error)}") from None
    if "train" not in splits:
        raise Mistake(f"'{name}' has no split called train, only {', '.join(splits)}")
    return splits


def find_columns(name: str, features: dict[str, Any], site: str | None) -> tuple[str, str]:
    """The first column of images or else of texts, and the first of classes."""
    others = {column: kind for column, kind in features.items() if column != site}
    if site and site not in features:
        raise Mistake(f"partition_by names '{site}', but '{name}' has the columns {', '.join(features)}")
    inputs = [column for column, kind in others.items() if isinstance(kind, datasets.Image)]
    inputs += [column for column, kind in others.items() if kind.dtype in ("string", "large_string")]
    labels = [column for column, kind in others.items() if isinstance(kind, datasets.ClassLabel)]
    labels += [column for column, kind in others.items() if column == "label" and "int" in kind.dtype]
    if not inputs or not labels:
        raise Mistake(
            f"'{name}' needs a column of images or texts and one of classes, and has {', '.join(features)}; "
            "save other data as a table or as raw arrays"
        )
    return inputs[0], labels[0]


def column_of(split: Any, column: str) -> np.ndarray:
    values = split.select_columns(column).to_dict()[column]
    if None in values:
        raise Mistake(f"the column '{column}' has a gap in row {values.index(None)}")
    return np.array(values)


def choose_splits(splits: Any, label: str) -> tuple[Any, Any]:
    """A benchmark hides its test labels as -1."""
    for name in ("test", "validation", "valid"):
        if name in splits and column_of(splits[name], label).min() >= 0:
            return splits["train"], splits[name]
    size = max(1, min(MOST_HELD_OUT, len(splits["train"]) // 10))
    parts = splits["train"].train_test_split(test_size=size, seed=HELD_OUT_SEED)
    return parts["train"], parts["test"]


class HubAdapter:
    def handle(self, request: Message) -> list[bytes]:
        wanted = json.loads(bytes(request.blocks[0]))
        name, site, folder = wanted["name"], wanted["site"], wanted["folder"]
        splits = load(name)
        features = splits["train"].features
        source, label = find_columns(name, features, site)
        train, test = choose_splits(splits, label)
        are_images = isinstance(features[source], datasets.Image)
        for prefix, split in (("", train), ("test_", test)):
            if are_images:
                x = read_images(split, source, "L" if wanted["grey"] else "RGB")
            elif wanted["tokenizer"]:
                x = read_tokens(split, source, wanted["tokenizer"])
            else:
                x = read_texts(split, source)
            np.save(os.path.join(folder, f"{prefix}x.npy"), x)
            np.save(os.path.join(folder, f"{prefix}y.npy"), column_of(split, label))
        if site:
            np.save(os.path.join(folder, "sites.npy"), column_of(train, site))
        return [json.dumps({"images": are_images, "x": source, "y": label}).encode()]

    def close(self) -> None:
        """Nothing is left open."""


def make_adapter(channel: Channel) -> HubAdapter:
    datasets.disable_progress_bars()
    return HubAdapter()
