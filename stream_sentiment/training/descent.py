"""Fits a linear model by stochastic dual coordinate ascent (Shalev-Shwartz and Zhang).

Both losses minimise `½‖weights‖² + ½‖bias‖² + Σ costs[i] · loss(row i)`. The weights are kept as
a sum of the rows, each times three dual values; a step moves one row's values toward their
optimum. That needs no learning rate, and on sparse text it ends within a few dozen passes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from stream_sentiment.columns import Floats, Ints
from stream_sentiment.compiled import kernel

_ONE, _TWO, _FOUR = np.uint64(1), np.uint64(2), np.uint64(4)
_UNIT = np.float32(1)
_ROWS_IN_CACHE = 20_000


class Linear(NamedTuple):
    weights: Floats  # [features, 3]
    bias: Floats  # [3]


class Stopping(NamedTuple):
    tolerance: float = 0.02  # of a pass's change in the dual values, relative to their size
    passes: int = 100


@kernel
def _pass(
    order: Ints,
    bounds: NDArray[np.int32],
    columns: NDArray[np.int32],
    values: NDArray[np.float32],
    targets: Floats,
    costs: Floats,
    offsets: Floats,
    hinge: bool,
    duals: Floats,
    weights: NDArray[np.float32],
) -> float:
    """One step for each row of a CSR matrix, in `order`.

    `weights` is flat, four to a feature so that none straddles a cache line; the bias is last.
    """
    bias = len(weights) - 4
    logits, moves = np.empty(3), np.empty(3)
    moved = size = 0.0
    for row in order:
        first, end = np.uint32(bounds[row]), np.uint32(bounds[row + 1])
        low, middle, high, norm = weights[bias], weights[bias + 1], weights[bias + 2], _UNIT
        for at in range(first, end):
            column, value = np.uint64(columns[at]) * _FOUR, values[at]
            low += value * weights[column]
            middle += value * weights[column + _ONE]
            high += value * weights[column + _TWO]
            norm += value * value
        logits[0], logits[1] = low + offsets[row, 0], middle + offsets[row, 1]
        logits[2] = high + offsets[row, 2]
        cost = costs[row]
        if hinge:
            for label in range(3):
                sign, dual = 2 * targets[row, label] - 1, duals[row, label]
                wanted = dual + (sign - logits[label] - dual / (2 * cost)) / (norm + 1 / (2 * cost))
                moves[label] = sign * max(sign * wanted, 0.0) - dual
        else:
            top, total = max(logits[0], max(logits[1], logits[2])), 0.0
            for label in range(3):
                logits[label] = np.exp(logits[label] - top)
                total += logits[label]
            step = 1 / (1 + cost * norm / 2)  # the loss's curvature is at most ½
            for label in range(3):
                wanted = cost * (targets[row, label] - logits[label] / total)
                moves[label] = step * (wanted - duals[row, label])
        for label in range(3):
            duals[row, label] += moves[label]
            weights[bias + label] += moves[label]
            moved += abs(moves[label])
            size += abs(duals[row, label])
        low, middle, high = np.float32(moves[0]), np.float32(moves[1]), np.float32(moves[2])
        for at in range(first, end):
            column, value = np.uint64(columns[at]) * _FOUR, values[at]
            weights[column] += value * low
            weights[column + _ONE] += value * middle
            weights[column + _TWO] += value * high
    return moved / size if size else 0.0


def fit_linear(
    matrix: csr_array,
    targets: Floats,
    costs: Floats,
    offsets: Floats | None = None,
    *,
    hinge: bool = False,
    stopping: Stopping = Stopping(),  # noqa: B008
) -> Linear:
    """Softmax cross-entropy, or with `hinge` the squared hinge of each class against the rest.

    `targets` [n, 3] may be soft, but not for the hinge. `costs` [n] weigh the rows against the
    penalty, like scikit-learn's `C` times `sample_weight`; a row that costs 0 is left out.
    `offsets` [n, 3] are added to the logits; `-inf` rules a class out.
    """
    rows, features = matrix.shape
    problem = (
        matrix.indptr.astype(np.int32, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
        np.array(targets, np.float64, order="C"),
        np.array(costs, np.float64),
        np.zeros((rows, 3)) if offsets is None else np.array(offsets, np.float64, order="C"),
    )
    duals, weights = np.zeros((rows, 3)), np.zeros((features + 1, 4), np.float32)
    used, shuffler = np.flatnonzero(costs > 0), np.random.default_rng(0)
    run = 4 if len(used) > _ROWS_IN_CACHE else 1  # neighbouring rows share the wait for memory
    for _ in range(stopping.passes):
        places = (shuffler.permutation(len(used) // run + 1)[:, None] * run + range(run)).ravel()
        order = used[places[places < len(used)]]
        if _pass(order, *problem, hinge, duals, weights.ravel()) < stopping.tolerance:
            break
    return Linear(weights[:-1, :3].astype(np.float64), weights[-1, :3].astype(np.float64))
