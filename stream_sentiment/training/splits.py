"""Dividing labelled posts into those to train on and those to measure on."""

from dataclasses import dataclass

import numpy as np

from stream_sentiment.columns import Ints, Mask
from stream_sentiment.errors import InputError
from stream_sentiment.model.table import LABELS


@dataclass(frozen=True, slots=True)
class Split:
    """Each class is divided by itself, in the order given unless there is a `shuffle_seed`.

    With `hold_out`, that share from the end of each class is measured on. Without it, each of
    `folds` consecutive blocks is in turn.
    """

    folds: int = 10
    hold_out: float | None = None
    shuffle_seed: int | None = None

    def describe(self) -> str:
        order = "" if self.shuffle_seed is None else f", shuffled with seed {self.shuffle_seed}"
        if self.hold_out is None:
            return f"{self.folds}-fold cross-validation{order}"
        return f"the last {self.hold_out * 100:g}% of each class{order}"

    def held_out(self, labels: Ints) -> list[Mask]:
        """For each round of training, the posts to keep out of it."""
        rounds = np.full(len(labels), -1)
        for label in np.unique(labels):
            rows = np.flatnonzero(labels == label)
            if self.shuffle_seed is not None:
                rows = np.random.default_rng(self.shuffle_seed).permutation(rows)
            if self.hold_out is None:
                enough = len(rows) >= self.folds
                rounds[rows] = np.arange(len(rows)) * min(self.folds, len(rows)) // len(rows)
            else:
                kept = len(rows) - round(len(rows) * self.hold_out)
                enough = 0 < kept < len(rows)
                rounds[rows[kept:]] = 0
            if not enough:
                raise InputError(
                    f"too few {LABELS[label]} posts ({len(rows)}) to measure on {self.describe()}"
                )
        return [rounds == each for each in range(rounds.max() + 1)]
