"""Softmax regression in which a word's weights are a sum of parts and a function of its priors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from stream_sentiment.columns import Floats, Ints
from stream_sentiment.training.descent import Linear

_CURVATURE = 0.15  # of the loss at a typical post; it only scales the search
_SAMPLE = 30_000


class Lesson(NamedTuple):
    matrix: csr_array
    targets: Floats  # [n, 3]: soft labels, times the row's weight


class PriorBlock(NamedTuple):
    """Features whose weights share one linear function of their priors."""

    columns: Ints
    vectors: NDArray[np.float32]  # [len(columns), priors]


def fit_student(
    lesson: Lesson, parts: csr_array, blocks: list[PriorBlock], steps: int = 60
) -> Linear:
    """Minimise the log loss plus ½‖parameters‖², and fold the parameters into weights.

    `parts` [features, parts] says how much of each part's parameters a feature's weights get.
    """
    matrix, targets = lesson
    totals = targets.sum(axis=1, keepdims=True)
    # Each parameter is rescaled to a curvature near 1, or L-BFGS would need thousands of steps.
    squares = np.bincount(matrix.indices, matrix.data**2, matrix.shape[1])
    scales = (1 + _CURVATURE * totals.mean() * (squares @ parts.power(2)))[:, None] ** -0.5
    bias_scale = (_CURVATURE * totals.sum()) ** -0.5
    whitenings = [_whitening(lesson, block) for block in blocks]
    cuts = np.cumsum([len(scales), *map(len, whitenings)])

    def unpack(point: Floats) -> tuple[Floats, list[Floats], Linear]:
        own, *shared, bias = np.split(point.reshape(-1, 3), cuts)
        own = own * scales
        shared = [whitening @ part for whitening, part in zip(whitenings, shared, strict=True)]
        weights = (parts @ own).astype(np.float32)
        for block, coefficients in zip(blocks, shared, strict=True):
            weights[block.columns] += block.vectors @ coefficients.astype(np.float32)
        return own, shared, Linear(weights, bias[0] * bias_scale)

    def objective(point: Floats) -> tuple[float, Floats]:
        own, shared, (weights, bias) = unpack(point)
        chances = log_softmax(matrix @ weights + bias, axis=1)
        errors = np.exp(chances) * totals - targets
        slopes = matrix.T @ errors.astype(np.float32)
        loss = np.vdot(own, own) / 2 - np.vdot(targets, chances)
        gradient = [(parts.T @ slopes + own) * scales]
        for block, whitening, coefficients in zip(blocks, whitenings, shared, strict=True):
            loss += np.vdot(coefficients, coefficients) / 2
            gradient.append(whitening.T @ (block.vectors.T @ slopes[block.columns] + coefficients))
        gradient.append(errors.sum(axis=0, keepdims=True) * bias_scale)
        return loss, np.concatenate(gradient).ravel()

    start = np.zeros(3 * (cuts[-1] + 1))
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": steps})
    return unpack(found.x)[2]


def _whitening(lesson: Lesson, block: PriorBlock) -> Floats:
    """The change of basis in which a block's coefficients have unit curvature."""
    sample = lesson.matrix[:: lesson.matrix.shape[0] // _SAMPLE + 1]
    sums = (sample[:, block.columns] @ block.vectors).astype(np.float64)
    curvature = sums.T @ sums * (_CURVATURE * lesson.targets.sum() / len(sums))
    identity = np.eye(len(curvature))
    return np.asarray(solve_triangular(cholesky(curvature + identity), identity))
