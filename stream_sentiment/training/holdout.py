"""Which labels are kept from training, so that they can judge it.

The choice depends on a post's wording alone. It is therefore the same at every refresh, in any
order of labels, and for every copy of a post.
"""

import base64
import hashlib
import html
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stream_sentiment.columns import Ints, Mask
from stream_sentiment.errors import ModelError
from stream_sentiment.model.table import Model

HELD_OUT_ONE_IN = 4
# The key of a model's lineage under which `pack`'s result goes.
SEEN = "seen"

# What differs between copies of a post: the retweet mark, links, handles, numbers, punctuation.
_INCIDENTAL = re.compile(r"^\W*rt\b|https?://\S*|www\.\S+|@\w+")
_WORDS = re.compile(r"[^\W\d_]+")


def normalise(text: str) -> str:
    text = _INCIDENTAL.sub(" ", unicodedata.normalize("NFKC", _unescaped(text)).casefold())
    return "".join(_WORDS.findall(text)) or "".join(text.split())


def _unescaped(text: str) -> str:
    # A character number of thousands of digits would be refused by `int`.
    return html.unescape(re.sub(r"&#\d{8,}", "", text)) if "&" in text else text


def fingerprints(texts: Sequence[str]) -> Ints:
    """32 bits of each text. Stored models hold these, so they must never change."""
    wordings = (normalise(text).encode(errors="replace") for text in texts)
    digests = b"".join(hashlib.blake2s(wording, digest_size=4).digest() for wording in wordings)
    return np.frombuffer(digests, "<u4").astype(np.int64)


def may_be_held_out(prints: Ints) -> Mask:
    held: Mask = prints % HELD_OUT_ONE_IN == 0
    return held


def pack(prints: Ints) -> str:
    """What a model records of the texts that it learnt from: those that could be held out."""
    return base64.b64encode(np.unique(prints[may_be_held_out(prints)]).astype("<u4")).decode()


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
