"""Posts on topics that a model has not seen, which is what a user's feed is made of.

SemEval's tweets were collected by topic, and its validation sets share the training set's topics.
The files do not name them, so a post's topic is taken to be the commonest name in it.
"""

import calendar
import re
import zlib
from collections import Counter

import numpy as np

from stream_sentiment.columns import Mask

_WORD = re.compile(r"[a-z]{3,}")
_CAPITALISED = re.compile(r"(?<=[a-z] )[A-Z][A-Za-z]{2,}")
_DATES = [*calendar.day_name, *calendar.day_abbr, *calendar.month_name, *calendar.month_abbr]
_LEAST_POSTS = 25
_LEAST_CAPITALISED = 0.35
_ONE_IN = 4


def on_held_out_topics(texts: list[str]) -> Mask:
    words = [set(_WORD.findall(text.lower())) for text in texts]
    posts = Counter(word for found in words for word in found)
    capitalised = Counter(word for text in texts for word in set(_CAPITALISED.findall(text)))
    names = {
        word.lower()
        for word, count in capitalised.items()
        if count >= max(_LEAST_POSTS, _LEAST_CAPITALISED * posts[word.lower()])
        and word not in _DATES
    }
    topics = (
        max(found & names, key=lambda name: (posts[name], name), default="") for found in words
    )
    return np.array([bool(name) and zlib.crc32(name.encode()) % _ONE_IN == 0 for name in topics])
