"""Fits both tables. Each starts from the weights that the words' priors suggest."""

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import softmax

from recipes.bundle.meanings import Vectors
from recipes.bundle.network import word_weights
from recipes.bundle.sources import TRAINING, Training
from stream_sentiment.columns import Column, Floats
from stream_sentiment.model.table import find_keys
from stream_sentiment.text.features import Features, fast_features, negated, term_keys
from stream_sentiment.text.keys import Keys
from stream_sentiment.training.algorithms import ALGORITHMS
from stream_sentiment.training.bayes import log_likelihoods, scaled_by_evidence
from stream_sentiment.training.descent import Linear, fit_linear
from stream_sentiment.training.vectors import vectorize, vocabulary

_COST = 0.12
_PAIRS_FROM = 3
_TELLING = 2.0  # a word whose weights differ by this much also gets a negated form
_SMOOTHING = 33  # the mean count added to a feature in each class


def fit_tables(
    posts: Training, words: list[str], priors: Vectors
) -> tuple[Keys, dict[str, Linear]]:
    """The keys that both models have, and the weights of each."""
    features = fast_features(Column.of_texts(posts.texts))
    plain = term_keys(words)
    forms = np.column_stack([plain, negated(plain)]).ravel()
    suggested = word_weights(priors, _by_form(features, forms), posts)

    telling = plain[np.ptp(suggested[::2], axis=1) >= _TELLING]
    seen = vocabulary(features, singles_from=2, pairs_from=_PAIRS_FROM)
    keys = np.unique(np.concatenate([seen, plain, negated(telling)]))
    places = find_keys(keys, forms)
    start = np.zeros((len(keys), 3))
    start[places[places >= 0]] = suggested[places >= 0]

    logistic = _logistic(vectorize(ALGORITHMS["lr"][0], features, keys), posts, start)
    bayes = _bayes(vectorize(ALGORITHMS["nb"][0], features, keys), posts, logistic.weights)
    return keys, {"lr": logistic, "nb": bayes}


def _by_form(features: Features, forms: Keys) -> csr_array:
    """`lr`'s matrix, with a column for each of these keys in their own order."""
    keys, places = np.unique(forms, return_inverse=True)
    return vectorize(ALGORITHMS["lr"][0], features, keys)[:, places]


def _logistic(matrix: csr_array, posts: Training, start: Floats) -> Linear:
    """The penalty pulls each weight toward `start`, not toward zero."""
    # Each set draws "neutral" in its own place, so it has its own intercept.
    intercepts = csr_array(np.eye(len(TRAINING))[posts.sets, 1:])
    scaled, scales = scaled_by_evidence(hstack([matrix, intercepts], format="csr"), posts.targets)
    fitted = fit_linear(scaled, np.eye(3)[posts.labels], _COST * posts.weights, matrix @ start)
    changes, own = np.split(fitted.weights * scales, [len(start)])
    served = fitted.bias + np.average(intercepts @ own, axis=0, weights=posts.weights)
    return Linear(start + changes, served)


def _bayes(matrix: csr_array, posts: Training, logistic: Floats) -> Linear:
    """The smoothing counts lean the way that `lr`'s weights do, so unseen words count too."""
    leanings = softmax(logistic / 2, axis=1)
    imagined = _SMOOTHING * leanings / leanings.mean(axis=0)
    return Linear(log_likelihoods(matrix.T @ posts.targets + imagined, smoothing=0), np.zeros(3))
