"""Every model is one table of weights, three for each feature, and a bias."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from stream_sentiment.columns import Column, Floats, Ints, Mask
from stream_sentiment.errors import ModelError
from stream_sentiment.model.language import GATE, NO_GATE
from stream_sentiment.model.lookup import Lookup, Weights, score_features
from stream_sentiment.model.manifest import HISTOGRAM_BINS, Manifest
from stream_sentiment.text.keys import KEY, Keys

LABELS = ("negative", "neutral", "positive")
NEGATIVE, NEUTRAL, POSITIVE = range(3)
ARRAY_TYPES = {"keys": "<u8", "weights": "<f4", "bias": "<f8", "common_words": "<u8"}

# Few enough texts that their tokens stay in the processor's cache between the passes.
_TEXTS_PER_STEP = 1024


class Scores(NamedTuple):
    """One row for each text. Columns are in the order of `LABELS`."""

    probabilities: Floats  # [n, 3]; a two-class model gives neutral 0
    logits: Floats  # [n, 3]; a two-class model's neutral logit is 0 and takes no part
    words: Ints
    unknown_words: Ints
    familiarity: Floats  # 1 where the model has no word list or the text is too short
    readable: Mask  # the language gate's decision

    @property
    def score(self) -> Floats:
        """P(positive) − P(negative)."""
        return self.probabilities[:, POSITIVE] - self.probabilities[:, NEGATIVE]

    def take(self, rows: Ints | Mask | slice) -> "Scores":
        return Scores._make(column[rows] for column in self)


@dataclass(frozen=True, eq=False)
class Model:
    """Row `i` of `weights` belongs to the feature `keys[i]`. Any other feature weighs nothing.

    Making one checks it, and raises `ModelError`. The arrays are copied and made read-only.
    """

    manifest: Manifest
    keys: Keys  # ascending
    weights: Weights  # [len(keys), 3]
    bias: Floats  # [3]
    # Ascending keys of the words that the language gate knows. With none there is no gate.
    common_words: Keys = field(default_factory=lambda: np.empty(0, np.uint64))

    def __post_init__(self) -> None:
        for name, kind in ARRAY_TYPES.items():
            with np.errstate(over="ignore"):
                array = np.array(getattr(self, name), kind, order="C")
            array.setflags(write=False)
            object.__setattr__(self, name, array)
        for name, keys in (("feature keys", self.keys), ("common words", self.common_words)):
            if keys.ndim != 1 or (keys[1:] <= keys[:-1]).any() or (keys & ~KEY).any():
                raise ModelError(f"the {name} are not distinct keys in ascending order")
        for name, shape in (("weights", (len(self.keys), 3)), ("bias", (3,))):
            values = getattr(self, name)
            if values.shape != shape:
                raise ModelError(f"the shape of the {name} is {values.shape}, not {shape}")
            if not (np.abs(values) < 1e30).all():
                raise ModelError(f"there is a NaN or an infinite value in the {name}")
            if self.manifest.classes == 2 and values[..., NEUTRAL].any():
                raise ModelError(f"a two-class model has neutral values in its {name}")

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in ARRAY_TYPES}

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the manifest and the arrays."""
        return checksum(msgspec.json.encode(self.manifest, order="sorted"), self.arrays)

    @cached_property
    def name(self) -> str:
        return f"{self.manifest.algorithm}-{self.checksum[:8]}"

    @cached_property
    def _lookup(self) -> Lookup:
        keys, weights = self.keys, self.weights
        weightless = self.common_words[find_keys(keys, self.common_words) < 0]
        if len(weightless):
            places = np.searchsorted(keys, weightless)
            keys, weights = np.insert(keys, places, weightless), np.insert(weights, places, 0, 0)
        return Lookup.of(keys, weights, np.searchsorted(keys, self.common_words))

    def score(self, texts: Column) -> Scores:
        """A null is scored as an empty text. The first call also builds the look-up table."""
        if len(texts) > _TEXTS_PER_STEP:
            steps = [
                self.score(texts.take(slice(start, start + _TEXTS_PER_STEP)))
                for start in range(0, len(texts), _TEXTS_PER_STEP)
            ]
            return Scores._make(np.concatenate(parts) for parts in zip(*steps, strict=True))
        spec = self.manifest.features
        gate = GATE if len(self.common_words) else NO_GATE
        scaled, neutral = spec.scaling == "sqrt", self.manifest.classes == 3
        arguments = (*spec.extract(texts), *self._lookup, self.bias, scaled, neutral, *gate)
        return Scores._make(score_features(*arguments))


def checksum(manifest: bytes, arrays: dict[str, NDArray[Any]]) -> str:
    digest = hashlib.sha256(manifest)
    for name in ARRAY_TYPES:
        digest.update(np.ascontiguousarray(arrays[name]).data)
    return digest.hexdigest()


def find_keys(vocabulary: Keys, keys: Keys) -> Ints:
    """The place of each key in the ascending `vocabulary`, or -1."""
    if not len(vocabulary):
        return np.full(len(keys), -1)
    places = np.minimum(np.searchsorted(vocabulary, keys), len(vocabulary) - 1)
    return np.where(vocabulary[places] == keys, places, -1)


def score_histogram(scores: Floats) -> tuple[float, ...]:
    """A manifest's `reference_histogram`, from the scores of typical texts."""
    counts, _ = np.histogram(scores, HISTOGRAM_BINS, (-1, 1))
    return tuple((counts / max(len(scores), 1)).round(6).tolist())
