"""One column of a Hub data set as an array."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from instar.worker.failures import Mistake, summary

SIDE, N_TOKENS = 32, 128


def read_images(split: Any, column: str, mode: str) -> np.ndarray:
    """Bytes of (rows, 32, 32, channels). `datasets` keeps what `map` gives, so they are decoded only once."""
    from PIL import Image

    def shrink(images: list[Any]) -> dict[str, list[bytes]]:
        small = (image.convert(mode).resize((SIDE, SIDE), Image.Resampling.BILINEAR) for image in images)
        return {"pixels": [image.tobytes() for image in small]}

    mapped = split.map(shrink, input_columns=column, batched=True, remove_columns=split.column_names)
    pixels = b"".join(b"".join(batch["pixels"]) for batch in mapped.iter(4096))
    return np.frombuffer(pixels, np.uint8).reshape(len(split), SIDE, SIDE, len(mode))


def list_texts(split: Any, column: str) -> list[str]:
    return [text or "" for text in split.select_columns(column).to_dict()[column]]


def read_texts(split: Any, column: str) -> np.ndarray:
    texts = list_texts(split, column)
    if 4 * len(texts) * max(map(len, texts)) > 2**31:
        raise Mistake(f"as an array, the texts of '{column}' are past the limit of 2 GiB; name a tokenizer")
    return np.array(texts)


def read_tokens(split: Any, column: str, name: str) -> np.ndarray:
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(os.path.expanduser(name), trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise Mistake(f"the tokenizer '{name}' could not be read: {summary(error)}") from None
    # For a model's folder without one, transformers makes up a tokenizer that knows no word.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise Mistake(f"'{name}' has no tokenizer's files; name another under tokenizer")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    encoded = tokenizer(list_texts(split, column), padding="max_length", truncation=True, max_length=N_TOKENS)
    return np.array(encoded["input_ids"], np.int64)
