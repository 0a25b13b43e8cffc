"""Trains the textbook models. Each counts words, fits, and folds the result into one table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import structs
from scipy.sparse import csr_array

from stream_sentiment.columns import Column, Floats
from stream_sentiment.errors import InputError
from stream_sentiment.model.manifest import FeatureSpec, Manifest
from stream_sentiment.model.table import LABELS, NEGATIVE, NEUTRAL, POSITIVE, Model, score_histogram
from stream_sentiment.text.features import Features, listed_features
from stream_sentiment.text.keys import Keys
from stream_sentiment.training import holdout
from stream_sentiment.training.calibration import softmax
from stream_sentiment.training.dataset import Dataset, Progress, no_progress
from stream_sentiment.training.textbook.bayes import fit_bayes
from stream_sentiment.training.textbook.frequency import TUTORIAL_RATE, descend, safe_rate
from stream_sentiment.training.textbook.settings import TextbookSettings
from stream_sentiment.training.textbook.stop_words import read_stop_words
from stream_sentiment.training.vectors import frequent, vectorize

_TEXTS_PER_STEP = 1000
_RULED_OUT = 50.0  # how far the logit of a class without posts stays below another's


@dataclass(frozen=True, slots=True)
class _Counted:
    """The training posts as counts, over the classes that they have."""

    matrix: csr_array  # [post, word], as the model will count: with repeats or without
    truth: Floats  # [post, class], 0 or 1
    frequencies: Floats  # [word, class], with repeats


# Weights [word, class], bias [class], and figures for the manifest.
_Fitted = tuple[Floats, Floats, dict[str, Any]]


def _bayes(posts: _Counted, settings: TextbookSettings, progress: Progress) -> _Fitted:
    return *fit_bayes(posts.matrix.T @ posts.truth, posts.truth.sum(axis=0)), {}


def _sparse_lr(posts: _Counted, settings: TextbookSettings, progress: Progress) -> _Fitted:
    from sklearn.linear_model import LogisticRegression

    progress("Fitting", 0, 1)
    fitted = LogisticRegression(max_iter=10_000).fit(posts.matrix, posts.truth.argmax(axis=1))
    weights, bias = fitted.coef_.T, fitted.intercept_
    if len(bias) == 1:  # a sigmoid: the first class's logit is zero
        weights, bias = np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
    return weights, bias, {}


def _frequency_lr(posts: _Counted, settings: TextbookSettings, progress: Progress) -> _Fitted:
    def steps() -> Iterator[int]:
        for step in range(settings.steps):
            progress("Descending", step, settings.steps)
            yield step

    frequencies = posts.frequencies[:, ::-1]  # the tutorials put the positive sum first
    features = np.column_stack([np.ones(len(posts.truth)), posts.matrix @ frequencies])
    safe = safe_rate(features)
    rate = settings.learning_rate or min(TUTORIAL_RATE, safe)
    theta, costs = descend(features, posts.truth, rate, steps(), settings.tolerance)
    figures = {
        "first_features": features[0].astype(np.int64).tolist(),
        "learning_rate": rate,
        "safe_learning_rate": safe,
        "theta": (theta[:, 1] if theta.shape[1] == 2 else theta.T).tolist(),
        "cost": costs[-1],
        "cost_curve": costs,
    }
    return frequencies @ theta[1:], theta[0], figures


ALGORITHMS: dict[str, Callable[[_Counted, TextbookSettings, Progress], _Fitted]] = {
    "frequency-lr": _frequency_lr,
    "sparse-lr": _sparse_lr,
    "multinomial-nb": _bayes,
    "binarized-nb": _bayes,
}


def train_textbook(
    algorithm: str, data: Dataset, settings: TextbookSettings, progress: Progress = no_progress
) -> Model:
    """Without neutral posts the model has two classes. It has no language gate."""
    data.require_two_classes()
    usual_stop_words = "english" if settings.tokenizer == "classic" else "none"
    stop_words = read_stop_words(settings.stop_words or usual_stop_words)
    spec = FeatureSpec(tokenizer=settings.tokenizer, stop_words=tuple(sorted(stop_words)))
    features = _read(spec, Column.of_texts(data.texts), progress)
    keys = _most_frequent(features.singles, settings.vocabulary_size)
    if not len(keys):
        raise InputError("the labelled posts have no words to train on, stop words apart")

    present = np.flatnonzero(data.class_counts)
    truth = (data.labels[:, None] == present).astype(np.float64)
    matrix = vectorize(spec, features, keys).astype(np.float64)
    frequencies = matrix.T @ truth
    if settings.distinct or algorithm in ("sparse-lr", "binarized-nb"):
        spec, matrix = structs.replace(spec, repeats="once"), matrix.sign()
    fit = ALGORITHMS[algorithm]
    weights, bias, figures = fit(_Counted(matrix, truth, frequencies), settings, progress)

    # The last row is the bias. A missing polar class shadows another, so no text can reach it.
    fitted = np.vstack([weights, bias])
    table = np.repeat(fitted[:, :1], len(LABELS), axis=1)
    table[-1] -= _RULED_OUT
    table[:, NEUTRAL] = 0
    table[:, present] = fitted
    typical = np.zeros((len(data), len(LABELS)))
    typical[:, present] = softmax(matrix @ weights + bias)
    manifest = Manifest(
        algorithm=algorithm,
        classes=3 if NEUTRAL in present else 2,
        features=spec,
        reference_histogram=score_histogram(typical[:, POSITIVE] - typical[:, NEGATIVE]),
        figures={"word_class_pairs": int(np.count_nonzero(frequencies)), **figures},
        lineage={
            "posts": dict(zip(LABELS, data.class_counts.tolist(), strict=True)),
            holdout.SEEN: holdout.pack(holdout.fingerprints(data.texts)),
        },
    )
    return Model(manifest, keys, table[:-1].astype(np.float32), table[-1])


def _read(spec: FeatureSpec, texts: Column, progress: Progress) -> Features:
    terms: list[list[str]] = []
    for start in range(0, len(texts), _TEXTS_PER_STEP):
        progress("Reading the words", start, len(texts))
        terms += spec.terms(texts.take(slice(start, start + _TEXTS_PER_STEP)))
    return listed_features(terms)


def _most_frequent(words: Keys, limit: int | None) -> Keys:
    """In ascending order. Of equally frequent words, those that came first are kept."""
    if limit is None:
        return frequent(words, 1)
    keys, first, counts = np.unique(words, return_index=True, return_counts=True)
    return np.sort(keys[np.lexsort((first, -counts))[:limit]])
