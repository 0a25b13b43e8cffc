"""The classifier as a library: the worker's pipeline, without Kafka."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Literal, Self, cast, overload

import msgspec
import numpy as np

from stream_sentiment.columns import Bytes, Column, Floats, Ints, Mask
from stream_sentiment.feeds.fates import BROKEN, POST, SKIPPED
from stream_sentiment.feeds.values import Values
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.explain import Explanation, explain
from stream_sentiment.model.table import LABELS, Model
from stream_sentiment.pipeline.process import Pipeline
from stream_sentiment.pipeline.settings import PipelineSettings
from stream_sentiment.pipeline.verdicts import ONE, SCORE

Label = Literal["negative", "neutral", "positive"]

_REASONS = SKIPPED | {fate: reason for fate, (reason, _) in BROKEN.items()}
# Few enough that a step's texts are still in the processor's cache when they are scored.
_TEXTS_PER_STEP = 1024


@dataclass(slots=True)
class Result:
    """A text's sentiment. If `skipped` gives a reason, the text has none and the rest is None."""

    label: Label | None
    score: float | None  # P(positive) − P(negative)
    probabilities: dict[Label, float] | None
    model: str
    skipped: str | None = None


class Results(Sequence[Result]):
    """One result for each text, in order. They are held as arrays until one is asked for."""

    def __init__(self, fates: Bytes, labels: Ints, millionths: Ints, model: str) -> None:
        self._fates, self._labels, self._millionths = fates, labels, millionths
        self.model = model

    def __len__(self) -> int:
        return len(self._fates)

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> "Results": ...
    def __getitem__(self, index: int | slice) -> "Result | Results":
        if isinstance(index, slice):
            return Results(
                self._fates[index], self._labels[index], self._millionths[index], self.model
            )
        fate, label = self._fates.item(index), self._labels.item(index)
        return _result(fate, label, self._millionths[index].tolist(), self.model)

    def __iter__(self) -> Iterator[Result]:
        for start in range(0, len(self), _TEXTS_PER_STEP):
            arrays = (self._fates, self._labels, self._millionths)
            step = (array[start : start + _TEXTS_PER_STEP].tolist() for array in arrays)
            yield from map(_result, *step, repeat(self.model))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Results | list) and list(self) == list(other)

    def __repr__(self) -> str:
        more = f", ... {len(self) - 5:,} more" if len(self) > 5 else ""
        return f"Results([{', '.join(map(repr, self[:5]))}{more}])"

    @property
    def scored(self) -> Mask:
        """False where the text was skipped."""
        return np.equal(self._fates, POST)

    @property
    def labels(self) -> list[Label | None]:
        names = np.array([*LABELS, None], object)
        return list(names[np.where(self.scored, self._labels, len(LABELS))])

    @property
    def scores(self) -> Floats:
        """NaN where the text was skipped."""
        return np.where(self.scored, self._millionths[:, SCORE] / ONE, np.nan)

    @property
    def probabilities(self) -> Floats:
        """Columns are negative, neutral and positive. NaN where the text was skipped."""
        return np.where(self.scored[:, None], self._millionths[:, :SCORE] / ONE, np.nan)


class Classifier:
    """`Classifier.load("lr").classify(["…", "…"])` gives what a worker would publish."""

    def __init__(self, model: Model, *, language_gate: bool = True) -> None:
        self.model = model
        self._pipeline = Pipeline(model, PipelineSettings(language_gate=language_gate))

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        store: str | os.PathLike[str] | None = None,
        language_gate: bool = True,
    ) -> Self:
        """`lr`, `nb`, a model file or a version in `store`. Raises `ModelError`.

        Without a name, it is the store's promoted model, or else `lr`.
        """
        return cls(choose_model(model, store), language_gate=language_gate)

    @property
    def name(self) -> str:
        """The model's algorithm and checksum, as in each result."""
        return self.model.name

    def __repr__(self) -> str:
        return f"<Classifier {self.name}>"

    @overload
    def classify(self, texts: str) -> Result: ...  # type: ignore[overload-overlap]
    @overload
    def classify(self, texts: Iterable[str | None]) -> Results: ...
    def classify(self, texts: str | Iterable[str | None]) -> Result | Results:
        """One text, or many. None and NaN, as a data frame has them, are skipped as empty."""
        if isinstance(texts, str):
            one = self._pipeline.judge(Column.of_texts([texts]))
            return _result(
                one.fates.item(), one.labels.item(), one.millionths.tolist()[0], self.name
            )
        if isinstance(texts, bytes | Mapping) or getattr(texts, "ndim", 1) != 1:
            raise TypeError(f"classify takes a str or a list of them, not {type(texts).__name__}")
        listed = texts if isinstance(texts, list) else list(texts)
        count = len(listed)
        fates, labels = np.empty(count, np.uint8), np.empty(count, np.int64)
        millionths = np.empty((count, 4), np.int64)
        for start in range(0, count, _TEXTS_PER_STEP):
            step = slice(start, start + _TEXTS_PER_STEP)
            found = self._pipeline.judge(_column(listed[step]))
            fates[step], labels[step], millionths[step] = (
                found.fates,
                found.labels,
                found.millionths,
            )
        return Results(fates, labels, millionths, self.name)

    def explain(self, text: str) -> Explanation:
        """The words that drove a result, strongest first. With the bias they sum to its logits."""
        return explain(self.model, text)


def choose_model(
    model: str | os.PathLike[str] | None, store: str | os.PathLike[str] | None
) -> Model:
    url = None if store is None else os.fspath(store)
    if model is None and url is not None:
        from stream_sentiment.model.store import Store

        return Store.open(url).promoted()
    return resolve("lr" if model is None else os.fspath(model), url)


def _column(texts: list[Any]) -> Column:
    """MessagePack turns a whole list into UTF-8 in one call, several times as fast as a loop."""
    with suppress(TypeError, ValueError, OverflowError):
        data = np.frombuffer(msgspec.msgpack.encode(texts), np.uint8)
        start = np.zeros(1, np.int64)
        column = Values(data, start, start).items().strings()
        if column.starts.min() >= 0:
            return column
    return Column.of_texts([_text(value) for value in texts])


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    # pandas' missing value has no truth value, so it is known by its name.
    if value is None or str(value) in ("nan", "<NA>"):
        return ""
    raise TypeError(f"a text must be a str, not {type(value).__name__}")


def _result(fate: int, label: int, millionths: list[int], model: str) -> Result:
    if fate != POST:
        return Result(None, None, None, model, _REASONS[fate])
    negative, neutral, positive, score = millionths
    shares: dict[Label, float] = {
        "negative": negative / ONE,
        "neutral": neutral / ONE,
        "positive": positive / ONE,
    }
    return Result(cast(Label, LABELS[label]), score / ONE, shares, model)
