"""Labelled texts to train on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from stream_sentiment.columns import Ints, Mask
from stream_sentiment.errors import InputError
from stream_sentiment.model.table import LABELS

# Told what is being done, and how many steps of how many are finished.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """The `Progress` of a caller who shows none."""


@dataclass(frozen=True, slots=True)
class Dataset:
    texts: list[str]
    labels: Ints  # indexes into LABELS

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Ints | Mask) -> Self:
        chosen = np.arange(len(self))[rows]
        return type(self)([self.texts[row] for row in chosen.tolist()], self.labels[chosen])

    @property
    def class_counts(self) -> Ints:
        return np.bincount(self.labels, minlength=len(LABELS))

    def require_two_classes(self) -> None:
        """Raises `InputError` unless there is something to tell apart."""
        if not len(self):
            raise InputError("there are no labelled posts to train on")
        if np.count_nonzero(self.class_counts) < 2:
            raise InputError(
                f"every post is labelled {LABELS[self.labels[0]]}: "
                "training needs at least two classes"
            )
