"""The public data that the bundled models are built from."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stream_sentiment.columns import Floats, Ints, Mask
from stream_sentiment.model.table import LABELS
from stream_sentiment.training.dataset import Dataset

# Each training set's weight in the loss. The airline tweets' licence keeps them out.
TRAINING = {"semeval": 0.75, "tse": 0.6, "dynasent": 1.2, "goemotions": 0.2}
VALIDATION = ("semeval", "tweeteval", "tse", "goemotions")


class Training(NamedTuple):
    """The posts of all training sets."""

    texts: list[str]
    labels: Ints
    sets: Ints  # places in TRAINING
    weights: Floats  # within a set, the three classes have equal totals

    @property
    def targets(self) -> Floats:
        """[n, 3]: a post's weight, in the column of its class."""
        return np.asarray(np.eye(3)[self.labels] * self.weights[:, None])

    def of_set(self, name: str) -> Mask:
        return np.asarray(self.sets == list(TRAINING).index(name))

    def only(self, kept: Mask) -> "Training":
        texts = [self.texts[row] for row in np.flatnonzero(kept)]
        return Training(texts, self.labels[kept], self.sets[kept], self.weights[kept])


def read_set(data: Path, name: str) -> Dataset:
    """Read a set such as "tse.train"."""
    with (data / f"{name}.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    labels = np.array([LABELS.index(row["label"]) for row in rows], dtype=np.int64)
    return Dataset([row["text"] for row in rows], labels)


def read_training(data: Path) -> Training:
    sets = [read_set(data, f"{name}.train") for name in TRAINING]
    weights = [
        weight * len(posts) / len(LABELS) / posts.class_counts[posts.labels]
        for posts, weight in zip(sets, TRAINING.values(), strict=True)
    ]
    return Training(
        [text for posts in sets for text in posts.texts],
        np.concatenate([posts.labels for posts in sets]),
        np.repeat(np.arange(len(sets)), [len(posts) for posts in sets]),
        np.concatenate(weights),
    )
