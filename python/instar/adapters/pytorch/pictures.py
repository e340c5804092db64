"""Draws true images above an attack's guesses at them."""

from __future__ import annotations

import struct
import zlib

import numpy as np

MOST_SHOWN = 16
GAP = 2


def encode_png(pixels: np.ndarray) -> bytes:
    """From bytes of (height, width, 1 or 3). PyTorch comes without a library for this."""

    def chunk(content: bytes) -> bytes:
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    height, width, channels = pixels.shape
    header = struct.pack(">2I5B", width, height, 8, 0 if channels == 1 else 2, 0, 0, 0)
    lines = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # Each starts with its filter: none.
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(lines.tobytes()), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def draw_pairs(truth: np.ndarray, guess: np.ndarray) -> bytes:
    """Both on the truth's scale. Empty unless the rows are (height, width), after 1 or 3 channels or none."""
    if truth.ndim == 3:
        truth, guess = truth[:, None], guess[:, None]
    if truth.ndim != 4 or truth.shape[1] not in (1, 3):
        return b""
    shades = (np.stack([truth, guess])[:, :MOST_SHOWN] - truth.min()) / (np.ptp(truth) or 1)
    tiles = np.pad(np.nan_to_num(shades).clip(0, 1), [(0, 0)] * 3 + [(0, GAP)] * 2, constant_values=1)
    sheet = np.concatenate([np.concatenate(line, axis=2) for line in tiles], axis=1)[:, :-GAP, :-GAP]
    return encode_png(np.rint(255 * sheet).astype(np.uint8).transpose(1, 2, 0))
