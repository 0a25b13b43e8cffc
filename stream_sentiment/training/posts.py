"""The labelled posts that `train` and `evaluate` work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

from stream_sentiment.columns import Mask
from stream_sentiment.errors import InputError
from stream_sentiment.files.labelled import read_labelled
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.wording import counted, listed
from stream_sentiment.model.table import NEUTRAL
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.samples import RANDOM, SAMPLES


@dataclass(frozen=True, slots=True)
class Posts:
    data: Dataset
    samples: list[str]  # how each was picked for labelling

    def take(self, rows: Mask) -> Self:
        return type(self)(self.data.take(rows), list(compress(self.samples, rows)))


@dataclass(frozen=True, slots=True)
class Sources:
    files: Sequence[str]
    options: FileOptions
    unmarked: str = RANDOM  # the sample of a post that names none
    two_class: bool = False

    def read(self) -> tuple[Posts, list[str]]:
        """The posts, and notes on whatever was left out."""
        found = read_labelled(self.files, self.options)
        notes = list(found.notes)
        # A column that happens to be called "sample" may hold anything.
        if strange := sorted({sample for sample in found.samples if sample} - set(SAMPLES)):
            notes.append(f"read sample {listed(strange)} as {self.unmarked}")
        samples = [s if s and s in SAMPLES else self.unmarked for s in found.samples]
        posts = Posts(Dataset(found.texts, found.labels), samples)
        if self.two_class and (neutral := int(posts.data.class_counts[NEUTRAL])):
            if neutral == len(posts.data):
                raise InputError("every post is labelled neutral, so --two-class leaves none")
            notes.append(f"left out {counted(neutral, 'neutral post')}, for --two-class")
            posts = posts.take(found.labels != NEUTRAL)
        return posts, notes
