"""Temperature scaling: one factor that makes probabilities as sure as the model is right."""

import numpy as np

from stream_sentiment.columns import Floats, Ints

_WIDEST = 8.0  # the search covers e⁻⁸ to e⁸
_HALVINGS = 30


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities


def fit_temperature(logits: Floats, labels: Ints) -> float:
    """The divisor of the logits with the least log loss, on posts that the model has not seen.

    A penalty of (log divisor)² keeps it near 1 when the posts are few or all easy.
    """
    right = logits[np.arange(len(labels)), labels]
    low, high = -_WIDEST, _WIDEST
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        factor = np.exp(-middle)
        expected = (softmax(logits * factor) * logits).sum(axis=1)
        slope = factor * (right - expected).sum() + 2 * middle
        low, high = (low, middle) if slope > 0 else (middle, high)
    return float(np.exp((low + high) / 2))
