"""Fits both tables. Each starts from the weights that the words' priors suggest."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from recipes.bundle.lessons import Lessons
from recipes.bundle.meanings import Vectors
from recipes.bundle.network import word_weights
from recipes.bundle.sources import Training
from stream_sentiment.columns import Column, Floats
from stream_sentiment.model.table import find_keys
from stream_sentiment.text.features import Features, fast_features, negated, term_keys
from stream_sentiment.text.keys import Keys
from stream_sentiment.training.algorithms import ALGORITHMS
from stream_sentiment.training.bayes import log_likelihoods, scaled_by_evidence
from stream_sentiment.training.descent import Linear, fit_linear
from stream_sentiment.training.vectors import vectorize, vocabulary

_COST = 0.35
_PAIRS_FROM = 3
_TELLING = 2.0  # a word whose weights differ by this much also gets a negated form
_SMOOTHING = 100  # the mean count added to a feature in each class


def fit_tables(
    posts: Training, lessons: Lessons, words: list[str], priors: Vectors
) -> tuple[Keys, dict[str, Linear]]:
    """The keys that both models have, and the weights of each."""
    features = fast_features(Column.of_texts(lessons.texts))
    plain = term_keys(words)
    forms = np.column_stack([plain, negated(plain)]).ravel()
    suggested = word_weights(priors, _by_form(features, forms), lessons.targets)

    telling = plain[np.ptp(suggested[::2], axis=1) >= _TELLING]
    seen = vocabulary(features, singles_from=2, pairs_from=_PAIRS_FROM)
    keys = np.unique(np.concatenate([seen, plain, negated(telling)]))
    places = find_keys(keys, forms)
    start = np.zeros((len(keys), 3))
    start[places[places >= 0]] = suggested[places >= 0]

    logistic = _logistic(vectorize(ALGORITHMS["lr"][0], features, keys), lessons.targets, start)
    counted = vectorize(ALGORITHMS["nb"][0], fast_features(Column.of_texts(posts.texts)), keys)
    bayes = _bayes(counted, posts, logistic.weights)
    return keys, {"lr": logistic, "nb": bayes}


def _by_form(features: Features, forms: Keys) -> csr_array:
    """`lr`'s matrix, with a column for each of these keys in their own order."""
    keys, places = np.unique(forms, return_inverse=True)
    return vectorize(ALGORITHMS["lr"][0], features, keys)[:, places]


def _logistic(matrix: csr_array, targets: Floats, start: Floats) -> Linear:
    """The penalty pulls each weight toward `start`, not toward zero."""
    scaled, scales = scaled_by_evidence(matrix, targets)
    totals = targets.sum(axis=1)
    fitted = fit_linear(scaled, targets / totals[:, None], _COST * totals, matrix @ start)
    return Linear(start + fitted.weights * scales, fitted.bias)


def _bayes(matrix: csr_array, posts: Training, logistic: Floats) -> Linear:
    """The smoothing counts lean the way that `lr`'s weights do, so unseen words count too."""
    leanings = softmax(logistic, axis=1)
    imagined = _SMOOTHING * leanings / leanings.mean(axis=0)
    return Linear(log_likelihoods(matrix.T @ posts.targets + imagined, smoothing=0), np.zeros(3))
