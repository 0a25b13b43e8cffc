"""The language gate: can a model read this post?

A post's familiarity is the weighted share of its words that were common in the model's training
text. The feed's language tag plays no part.
"""

import numpy as np

from stream_sentiment.text.features import Features
from stream_sentiment.text.keys import FACTS, HASH, HASHTAG, JOINED, NON_LATIN, SIZE, WORD, Keys

READABLE_FROM = 0.5
# Every post starts with this much familiar weight, so that a rare word or two do not sink it.
BENEFIT_OF_DOUBT = 10
COMMON_IN_POSTS = 5
# A list from fewer posts would miss so many everyday words that it shut out their own language.
FEWEST_POSTS = 10_000


def _weight(facts: np.uint64) -> int:
    size = int(facts & SIZE)
    if not facts & WORD or facts & HASHTAG:
        return 0
    if facts & NON_LATIN:
        # A lone letter of another script is mostly part of a face, as in ¯\_(ツ)_/¯.
        return 12 if size > 3 or facts & JOINED else 0
    # Short words are shared by many languages.
    return min(size, 5)


# What a token counts for, by the facts in its low bits.
WEIGHTS = np.array([_weight(facts) for facts in np.arange(FACTS + 1, dtype=np.uint64)], np.int64)


def common_words(features: Features) -> Keys:
    """The sorted keys of the words that are in many of these posts; none for a small corpus."""
    posts = len(features.ends)
    if posts < FEWEST_POSTS:
        return np.empty(0, np.uint64)
    words = (features.tokens & WORD) != 0
    rows = np.repeat(np.arange(posts, dtype=np.uint64), features.lengths)[words]
    # A post's number fits below the hash as far as it matters: to tell a few posts apart.
    sightings = np.sort(features.tokens[words] & HASH | rows & ~HASH)
    distinct = sightings[np.diff(sightings, prepend=np.uint64(0)) != 0]
    keys, counts = np.unique(distinct & HASH, return_counts=True)
    return keys[counts >= COMMON_IN_POSTS]
