"""What a model says about itself: how it reads text, and where it came from."""

import re
from itertools import filterfalse
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from stream_sentiment.columns import Column, Floats
from stream_sentiment.text.features import Features, fast_features, listed_features

FORMAT_VERSION = 1
HISTOGRAM_BINS = 20


class FeatureSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How a text becomes features."""

    tokenizer: Literal["fast", "classic", "whitespace"] = "fast"
    repeats: Literal["count", "once"] = "count"
    scaling: Literal["none", "sqrt"] = "none"  # sqrt: divide by the root of the number of tokens
    stop_words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.tokenizer == "fast" and (self.repeats == "once" or self.stop_words):
            raise ValueError("the fast tokenizer counts every repeat and has no stop words")

    def extract(self, texts: Column) -> Features:
        if self.tokenizer == "fast":
            return fast_features(texts)
        return listed_features(self.terms(texts))

    def scales(self, features: Features) -> Floats:
        """What one occurrence of a feature is worth in each text."""
        if self.scaling == "none":
            return np.ones(len(features.ends))
        return 1 / np.sqrt(np.maximum(features.lengths, 1))

    def terms(self, texts: Column) -> list[list[str]]:
        """The terms of each text, for the tokenizers that run in Python."""
        stop_words = frozenset(self.stop_words)
        decoded = [(text or b"").decode(errors="replace") for text in texts.to_list()]
        if self.tokenizer == "whitespace":
            found = [list(filterfalse(stop_words.__contains__, text.split())) for text in decoded]
        else:
            # Imported here: NLTK takes long to load, and only classic models need it.
            from stream_sentiment.text.classic import classic_tokens

            found = [classic_tokens(text, stop_words) for text in decoded]
        return [list(dict.fromkeys(terms)) for terms in found] if self.repeats == "once" else found


class Manifest(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format_version: int = FORMAT_VERSION
    algorithm: str
    classes: Literal[2, 3] = 3  # 2: negative and positive
    features: FeatureSpec = FeatureSpec()
    # The share of reference texts in each of 20 equal bins of the score over [-1, 1]; or empty.
    reference_histogram: tuple[Annotated[float, msgspec.Meta(ge=0)], ...] = ()
    figures: dict[str, Any] = {}  # what training measured
    lineage: dict[str, Any] = {}  # what it was trained on, and from which model

    def __post_init__(self) -> None:
        # It becomes part of the model's name, which goes into records, labels and paths.
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", self.algorithm):
            raise ValueError("the algorithm's name must be lower-case letters, digits and hyphens")
        if len(self.reference_histogram) not in (0, HISTOGRAM_BINS):
            raise ValueError(f"the reference histogram must have {HISTOGRAM_BINS} bins")
