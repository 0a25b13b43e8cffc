"""What is known of a word before any post is seen: its meaning and its lexicon ratings."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from recipes.bundle.glosses import GLOSSES
from recipes.bundle.meanings import Meanings, Vectors
from recipes.bundle.vocabulary import by_token, liu_lexicon, vader_lexicon

# The polarity model has no neutral class, so only its surest verdicts mean much.
_POLARITY_STEPS = np.array([0, 4.5, 7.25])


def word_priors(meanings: Meanings, data: Path) -> Vectors:
    """A row for each word, with the parts scaled to count about the same."""
    words = meanings.words
    vectors = meanings.vectors / np.linalg.norm(meanings.vectors, axis=1, keepdims=True)
    polarities = _either_way(meanings.polarities[:, 0])[:, :, None] - _POLARITY_STEPS
    parts = [
        8 * _centred(vectors),
        6 * _centred(meanings.embeddings) / np.linalg.norm(meanings.embeddings, axis=1).mean(),
        _centred(np.maximum(polarities, 0).reshape(len(words), -1)) / 2,
        _ratings(vader_lexicon(), words),
        2 * _ratings(liu_lexicon(data), words),
    ]
    rows = {word: row for row, word in enumerate(words)}
    return np.hstack(parts, dtype=np.float32)[[rows[GLOSSES.get(word, word)] for word in words]]


def _centred(values: Vectors) -> Vectors:
    return np.asarray(values - values.mean(axis=0))


def _ratings(lexicon: Mapping[str, float], words: list[str]) -> Vectors:
    rated = {token: lexicon[term] for token, term in by_token(lexicon).items()}
    return _either_way(np.array([rated.get(word, 0) for word in words], np.float32))


def _either_way(ratings: Vectors) -> Vectors:
    """How positive and how negative each word is: either speaks against neutral."""
    return np.maximum(np.column_stack([ratings, -ratings]), 0)
