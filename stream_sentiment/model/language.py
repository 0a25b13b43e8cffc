"""The language gate: can a model read this post?

A post's familiarity is the weighted share of its words that were common in the model's training
text. The feed's language tag plays no part.
"""

import numpy as np

from stream_sentiment.model.lookup import Gate, Lookup, score_features
from stream_sentiment.text.features import Features
from stream_sentiment.text.keys import FACTS, HASH, HASHTAG, JOINED, NON_LATIN, SIZE, WORD, Keys

COMMON_IN_POSTS = 5
FEWEST_WORDS = 2000
MOST_SKIPPED = 0.015  # of the training posts, each judged as if it were new
_FULL_WEIGHT = 5


def _weight(facts: np.uint64) -> int:
    size = int(facts & SIZE)
    if not facts & WORD or facts & HASHTAG:
        return 0
    # A lone letter of another script is mostly part of a face, as in ¯\_(ツ)_/¯.
    if facts & NON_LATIN and size <= 3 and not facts & JOINED:
        return 0
    return min(size, _FULL_WEIGHT)  # short words are shared by many languages


_WEIGHTS = np.array([_weight(facts) for facts in np.arange(FACTS + 1, dtype=np.uint64)], np.int64)
GATE = Gate(_WEIGHTS, benefit_of_doubt=6, too_short=2 * _FULL_WEIGHT, readable_from=0.58)
NO_GATE = GATE._replace(weights=np.zeros_like(_WEIGHTS))


def common_words(features: Features) -> Keys:
    """The ascending keys of the words that are in many of these posts.

    There are none where the list would shut out the posts' own language: it misses too many
    everyday words if the corpus is small.
    """
    words = (features.tokens & WORD) != 0
    posts = np.repeat(np.arange(len(features.ends), dtype=np.uint64), features.lengths)[words]
    # The low bits of a post's number are enough to tell a handful of posts apart.
    sightings = np.sort(features.tokens[words] & HASH | posts & ~HASH)
    distinct = sightings[np.diff(sightings, prepend=np.uint64(0)) != 0]
    keys, counts = np.unique(distinct & HASH, return_counts=True)
    common = keys[counts >= COMMON_IN_POSTS]
    if len(common) < FEWEST_WORDS:
        return common[:0]
    in_other_posts = keys[counts > COMMON_IN_POSTS]
    return common if _share_skipped(features, in_other_posts) <= MOST_SKIPPED else common[:0]


def _share_skipped(features: Features, words: Keys) -> float:
    lookup = Lookup.of(words, np.zeros((len(words), 3), np.float32), np.arange(len(words)))
    bias = np.zeros(3)
    bias.setflags(write=False)  # like a model's, or Numba would compile a second variant
    words_only = features._replace(pairs=features.pairs[:0])
    arguments = (*words_only, *lookup, bias, False, True, *GATE)
    *_, readable = score_features(*arguments)
    return 1 - float(readable.mean())
