"""Logistic regression on a post's summed word frequencies, by batch gradient descent."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from stream_sentiment.columns import Floats
from stream_sentiment.errors import SettingsError

TUTORIAL_RATE = 1e-9


class Descent(NamedTuple):
    theta: Floats  # [feature, class]
    costs: list[float]  # the mean log loss before each step


def safe_rate(features: Floats) -> float:
    """A rate that cannot overshoot. Long texts and many posts bring it below the tutorials'.

    The cost's curvature is at most half of the mean squared length of a post's features, and
    a step of one over the curvature always descends.
    """
    return float(2 * len(features) / np.square(features).sum())


def descend(
    features: Floats, truth: Floats, rate: float, steps: Iterable[int], tolerance: float
) -> Descent:
    """Start from zero. `truth[post, class]` is 0 or 1.

    With two classes the first one's logit stays zero, which makes the softmax the tutorials'
    sigmoid. The descent stops early once a step changes the cost by less than `tolerance`.
    """
    # With posts along the last axis, each sum over classes adds a few long rows.
    inputs, targets = np.ascontiguousarray(features.T), np.ascontiguousarray(truth.T)
    classes, posts = targets.shape
    free = slice(1, None) if classes == 2 else slice(None)
    theta = np.zeros((classes, len(inputs)))
    costs: list[float] = []
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in steps:
            logits = theta @ inputs
            logits -= logits.max(axis=0)
            odds = np.exp(logits)
            totals = odds.sum(axis=0)
            costs.append(float(np.log(totals).sum() - np.vdot(logits, targets)) / posts)
            if not costs[-1] <= costs[0] + 1e-12:
                raise SettingsError(
                    f"gradient descent diverges: the cost rose from {costs[0]:.4g} to "
                    f"{costs[-1]:.4g} by step {len(costs):,}. Use a --learning-rate below {rate:g}"
                )
            theta[free] -= rate / posts * ((odds / totals - targets)[free] @ features)
            if len(costs) > 1 and abs(costs[-2] - costs[-1]) < tolerance:
                break
    return Descent(theta.T, costs)
