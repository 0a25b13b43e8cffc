"""Texts to feature keys, for both tokenizers."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from stream_sentiment.columns import Column, Ints
from stream_sentiment.text.folding import fold
from stream_sentiment.text.keys import KEY, NEGATED, WORD, Keys
from stream_sentiment.text.scanner import hash_spans, scan

_NO_SPANS = np.empty(0, np.int64)
_NO_PAIRS = np.empty(0, np.uint64)


class Features(NamedTuple):
    """The features of a batch. Those of text `i` are at `ends[i - 1]:ends[i]`."""

    tokens: Keys  # each a key, with facts about the word in its low bits
    pairs: Keys  # each token with the one before it or the text's start; or empty
    ends: Ints

    @property
    def singles(self) -> Keys:
        """The keys of the tokens."""
        return self.tokens & KEY

    @property
    def lengths(self) -> Ints:
        """The number of tokens in each text."""
        return np.diff(self.ends, prepend=0)


def fast_features(texts: Column) -> Features:
    """Tokens, marked where a negation governs them, and pairs of neighbouring tokens."""
    return Features(*scan(*fold(texts), _NO_SPANS))


def fast_tokens(texts: Sequence[str]) -> list[list[str]]:
    """The spelling of each token of `fast_features`. A link is `http` and a handle is `@`."""
    text, stops = fold(Column.of_texts(texts))
    spans = np.empty(2 * int(stops.max(initial=0)), np.int64)
    tokens, _, ends = scan(text, stops, spans)
    view = text.data
    found = spans[: 2 * len(tokens)].reshape(-1, 2).tolist()
    spellings = [str(view[start:end], "utf-8") for start, end in found]
    return [spellings[start:end] for start, end in pairwise([0, *ends.tolist()])]


def term_keys(terms: Sequence[str]) -> Keys:
    """The key of each term, which must be spelled as its tokenizer gives it, and not be empty."""
    # Encoded all at once, so the bounds are counted in characters and then looked up in bytes.
    data = np.frombuffer("".join([*terms, " " * 8]).encode(errors="replace"), np.uint8)
    sizes = np.fromiter(map(len, terms), np.int64, len(terms))
    bounds = np.flatnonzero(data & 0xC0 != 0x80)[np.append(0, np.cumsum(sizes))]
    return hash_spans(data, bounds[:-1], bounds[1:])


def negated(keys: Keys) -> Keys:
    """The keys that these words have where a negation governs them."""
    return keys | NEGATED


def listed_features(texts: Sequence[Sequence[str]]) -> Features:
    """One feature for each term of texts that are split already."""
    ends = np.cumsum([len(terms) for terms in texts], dtype=np.int64)
    return Features(term_keys(list(chain.from_iterable(texts))) | WORD, _NO_PAIRS, ends)
