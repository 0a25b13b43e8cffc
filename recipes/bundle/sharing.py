"""Which features have weights, and what their weights have in common."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from recipes.bundle.student import PriorBlock
from stream_sentiment.model.table import find_keys
from stream_sentiment.text.features import negated, term_keys
from stream_sentiment.text.keys import Keys


@dataclass(frozen=True)
class Freedom:
    """How far each part of a weight is expected to be from zero."""

    word: float = 0.6
    pair: float = 0.8
    spelling: float = 0.8
    priors: float = 1.0


def shared_parts(
    keys: Keys, words: list[str], priors: NDArray[np.float32], freedom: Freedom
) -> tuple[csr_array, list[PriorBlock]]:
    """A word's weights are its own, plus those of its character n-grams and of its priors.

    Negated words share theirs only with each other: "not bad" is no multiple of "bad".
    """
    grams = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=5, dtype=np.float32)
    spellings = normalize(grams.fit_transform(words)) * freedom.spelling
    own = np.full(len(keys), freedom.pair, np.float32)
    plain = term_keys(words)
    parts, blocks = [], []
    for forms in (plain, negated(plain)):
        places = find_keys(keys, forms)
        found = np.flatnonzero(places >= 0)
        columns = places[found]
        own[columns] = freedom.word
        ones = np.ones(len(found), np.float32)
        parts.append(csr_array((ones, (columns, found)), (len(keys), len(words))) @ spellings)
        blocks.append(PriorBlock(columns, priors[found] * freedom.priors))
    return hstack([diags_array(own), *parts], format="csr"), blocks
