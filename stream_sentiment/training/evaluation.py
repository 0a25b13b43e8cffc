"""How well a model's probabilities match the true labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stream_sentiment.columns import Floats, Ints
from stream_sentiment.errors import InputError
from stream_sentiment.model.table import LABELS

CALIBRATION_BINS = 10


@dataclass(frozen=True, slots=True)
class ClassFigures:
    """`recall` and `f1` are None for a class that no post has; `precision`, if never predicted."""

    posts: int
    precision: float | None
    recall: float | None
    f1: float | None
    true_share: float
    predicted_share: float


@dataclass(frozen=True, slots=True)
class CalibrationBin:
    """The posts whose top probability lies in one tenth of the scale."""

    posts: int
    confidence: float
    accuracy: float


@dataclass(frozen=True, slots=True)
class Figures:
    """Every figure is from 0 to 1. `confusion[true][predicted]` counts posts, in label order."""

    posts: int
    accuracy: float
    macro_recall: float
    macro_f1: float
    share_error: float
    calibration_error: float
    classes: dict[str, ClassFigures]
    confusion: list[list[int]]
    calibration: list[CalibrationBin]


def measure(labels: Ints, probabilities: NDArray[np.floating]) -> Figures:
    """Compare `labels`, which index `LABELS`, with the likeliest class of each row.

    Macro recall and F1 average over the classes that the posts have. Share error averages over
    those and any other that was predicted, since a dashboard would show it.
    """
    posts = len(labels)
    if not posts:
        raise InputError("there are no labelled posts to measure on")
    predicted = probabilities.argmax(axis=1)
    size = len(LABELS)
    confusion = np.bincount(labels * size + predicted, minlength=size * size).reshape(size, size)
    true, called, right = confusion.sum(axis=1), confusion.sum(axis=0), confusion.diagonal()
    present, seen = true > 0, true + called > 0
    f1 = 2 * right / np.maximum(true + called, 1)
    bins = _calibration(probabilities.max(axis=1).astype(np.float64), predicted == labels)
    return Figures(
        posts=posts,
        accuracy=float(right.sum() / posts),
        macro_recall=float(np.mean(right[present] / true[present])),
        macro_f1=float(np.mean(f1[present])),
        share_error=float(np.mean(np.abs(called - true)[seen]) / posts),
        calibration_error=sum(b.posts * abs(b.confidence - b.accuracy) for b in bins) / posts,
        classes={
            LABELS[c]: ClassFigures(
                posts=int(true[c]),
                precision=float(right[c] / called[c]) if called[c] else None,
                recall=float(right[c] / true[c]) if true[c] else None,
                f1=float(f1[c]) if true[c] else None,
                true_share=float(true[c] / posts),
                predicted_share=float(called[c] / posts),
            )
            for c in np.flatnonzero(seen).tolist()
        },
        confusion=confusion.tolist(),
        calibration=bins,
    )


def _calibration(confidence: Floats, right: NDArray[np.bool_]) -> list[CalibrationBin]:
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(np.int64), CALIBRATION_BINS - 1)
    posts, stated, met = (np.bincount(bins, weights) for weights in (None, confidence, right))
    return [
        CalibrationBin(int(posts[b]), float(stated[b] / posts[b]), float(met[b] / posts[b]))
        for b in np.flatnonzero(posts)
    ]
