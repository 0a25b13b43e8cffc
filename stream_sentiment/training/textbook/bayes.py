"""Naive Bayes with add-one smoothing."""

import numpy as np

from stream_sentiment.columns import Floats
from stream_sentiment.training.bayes import log_likelihoods


def fit_bayes(class_counts: Floats, posts: Floats) -> tuple[Floats, Floats]:
    """log P(word | class) and log P(class), from `class_counts[word, class]` and posts per class.

    The worked example: class c has "Chinese Beijing Chinese", "Chinese Chinese Shanghai" and
    "Chinese Macao"; class j has "Tokyo Japan Chinese".

    >>> chinese, beijing, shanghai, macao, tokyo, japan = range(6)
    >>> counts = np.array([[5, 1], [1, 0], [1, 0], [1, 0], [0, 1], [0, 1]])
    >>> weights, bias = fit_bayes(counts, np.array([3, 1]))
    >>> np.allclose(np.exp(weights[chinese]), [3 / 7, 2 / 9])
    True
    >>> np.exp(bias + weights[[chinese, chinese, chinese, tokyo, japan]].sum(axis=0)).round(4)
    array([0.0003, 0.0001])
    """
    return log_likelihoods(class_counts, 1.0), np.log(posts / posts.sum())
