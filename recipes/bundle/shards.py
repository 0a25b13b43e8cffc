"""Model-labelled text on disk: a line has the teacher's logits, a tab and the text."""

import bz2
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recipes.bundle.sources import LABELS, TRAINING

# Logits are stored as whole eighths, relative to neutral's, which keeps the files small.
_STEPS = 8


def write_shard(path: Path, texts: Sequence[str], logits: NDArray[np.float32]) -> None:
    steps = np.rint((logits - logits[:, :, 1:2]) * _STEPS).astype(int).reshape(len(texts), -1)
    rows = zip(steps.tolist(), texts, strict=True)
    lines = "\n".join(f"{' '.join(map(str, row))}\t{text}" for row, text in rows)
    partial = path.with_suffix(".partial")
    partial.write_bytes(bz2.compress(lines.encode()))
    partial.rename(path)


def read_shard(path: Path) -> tuple[list[str], NDArray[np.float32]]:
    """The texts, and their logits as [text, training set, class]."""
    rows = [line.split("\t") for line in bz2.decompress(path.read_bytes()).decode().split("\n")]
    steps = np.loadtxt([row[0] for row in rows], dtype=np.float32)
    return [row[1] for row in rows], steps.reshape(-1, len(TRAINING), len(LABELS)) / _STEPS
