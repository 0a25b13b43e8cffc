"""Which labels are kept from training, so that they can judge it.

The choice depends on a post's wording alone. It is therefore the same at every refresh, in any
order of labels, and for every copy of a post.
"""

import base64
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stream_sentiment.columns import Column, Ints, Mask
from stream_sentiment.errors import ModelError
from stream_sentiment.model.table import Model
from stream_sentiment.text.features import fast_features, term_keys
from stream_sentiment.text.keys import HASH, WORD, Keys

HELD_OUT_ONE_IN = 4
# The key of a model's lineage under which `pack`'s result goes.
SEEN = "seen"
_TEXTS_PER_STEP = 8192


def fingerprints(texts: Sequence[str]) -> Ints:
    """32 bits of each text's words. Stored models hold these, so they must never change.

    They ignore what differs between copies of a post: case, the retweet mark, links, handles,
    numbers, emoji, punctuation and order. A text without words is known by what else it has.
    """
    prints = np.empty(len(texts), np.int64)
    retweet = term_keys(["rt"])[0]
    for start in range(0, len(texts), _TEXTS_PER_STEP):
        tokens, _, ends = fast_features(Column.of_texts(texts[start : start + _TEXTS_PER_STEP]))
        keys = tokens & HASH
        words = _sums(keys * ((tokens & WORD != 0) & (keys != retweet)), ends)
        prints[start : start + len(ends)] = np.where(words, words, _sums(keys, ends)) >> 32
    return prints


def _sums(keys: Keys, ends: Ints) -> Keys:
    zero = np.uint64(0)
    return np.diff(np.append(zero, np.cumsum(keys))[ends], prepend=zero)


def may_be_held_out(prints: Ints) -> Mask:
    held: Mask = prints % HELD_OUT_ONE_IN == 0
    return held


def pack(prints: Ints) -> str:
    """What a model records of the texts that it learnt from: those that could be held out."""
    distinct = np.unique(prints[may_be_held_out(prints)])
    return base64.b64encode(distinct.astype("<u4").tobytes()).decode()


def seen_by(model: Model) -> Ints:
    try:
        packed = base64.b64decode(model.manifest.lineage.get(SEEN, ""))
        return np.frombuffer(packed, "<u4").astype(np.int64)
    except (TypeError, ValueError):
        raise ModelError(f"{model.name} has a damaged list of its training texts") from None


class Division(NamedTuple):
    """Rows of the labels. A copy of a held-out post is in neither part."""

    training: Ints
    held_out: Ints


def divide(prints: Ints, random: Mask, judged: Sequence[Model]) -> Division:
    """Hold out random labels that none of the `judged` models has learnt from.

    Each wording is held out once: a hundred retweets are not a hundred pieces of evidence.
    """
    seen = np.concatenate([seen_by(model) for model in judged])
    eligible = np.flatnonzero(random & may_be_held_out(prints) & ~np.isin(prints, seen))
    held, first = np.unique(prints[eligible], return_index=True)
    return Division(np.flatnonzero(~np.isin(prints, held)), eligible[first])
