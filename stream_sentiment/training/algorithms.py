"""Trains `lr`, `nb` or `svm` on the fast features, with calibrated probabilities."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from stream_sentiment.columns import Column, Floats, Ints, Mask
from stream_sentiment.errors import InputError, SettingsError
from stream_sentiment.model.language import common_words
from stream_sentiment.model.manifest import FeatureSpec, Manifest
from stream_sentiment.model.table import LABELS, NEUTRAL, Model, score_histogram
from stream_sentiment.text.features import Features
from stream_sentiment.training import holdout
from stream_sentiment.training.bayes import fit_bayes
from stream_sentiment.training.calibration import fit_temperature, softmax
from stream_sentiment.training.dataset import Dataset, Progress, no_progress
from stream_sentiment.training.descent import Linear
from stream_sentiment.training.logistic import fit_logistic
from stream_sentiment.training.problem import Problem
from stream_sentiment.training.svm import fit_svm
from stream_sentiment.training.vectors import vectorize, vocabulary

ALGORITHMS: dict[str, tuple[FeatureSpec, Callable[[Problem], Linear]]] = {
    "lr": (FeatureSpec(scaling="sqrt"), fit_logistic),
    "nb": (FeatureSpec(), fit_bayes),
    "svm": (FeatureSpec(scaling="sqrt"), fit_svm),
}
_FOLDS = 10
_HELD_OUT_POSTS = 3000  # enough to fit one temperature; further folds are not run
_NEVER = -50.0  # the logit of a class that the data does not have


@dataclass(frozen=True, slots=True)
class TrainSettings:
    balanced: bool = True  # each class counts the same, however many posts it has


def train(
    algorithm: str,
    data: Dataset,
    settings: TrainSettings = TrainSettings(),
    progress: Progress = no_progress,
) -> Model:
    """Without neutral posts the model has two classes. The same data gives the same model."""
    if algorithm not in ALGORITHMS:
        raise SettingsError(f"unknown algorithm {algorithm!r}: choose {', '.join(ALGORITHMS)}")
    data.require_two_classes()
    spec, fit = ALGORITHMS[algorithm]
    progress("Reading the words", 0, 1)
    features = spec.extract(Column.of_texts(data.texts))
    keys = vocabulary(features)
    if not len(keys):
        raise InputError("the labelled posts have no words to train on")
    matrix = vectorize(spec, features, keys)
    problem = Problem(matrix, data.labels, np.ones(len(data), np.bool_), settings.balanced)

    present = data.class_counts > 0
    folds = _fold_numbers(features)
    rounds = min(_FOLDS, -(-_HELD_OUT_POSTS * _FOLDS // len(data)))
    logits = np.full((len(data), 3), np.nan)
    for fold in range(rounds):
        progress("Fitting", fold, rounds + 1)
        part, held = replace(problem, included=folds != fold), np.flatnonzero(folds == fold)
        if len(held) and part.class_counts[present].all():
            weights, bias = fit(part)
            logits[held] = matrix[held] @ weights + bias
    progress("Fitting", rounds, rounds + 1)
    weights, bias = fit(problem)
    progress("Fitting", rounds + 1, rounds + 1)

    tested = ~np.isnan(logits[:, 0])
    places = np.cumsum(present) - 1
    temperature = fit_temperature(logits[tested][:, present], places[data.labels[tested]])
    # Scores of the training posts are surer than a feed's will be, so held-out ones come first.
    typical = logits[tested] if tested.any() else matrix @ weights + bias
    reference = softmax(np.where(present, typical / temperature, -np.inf))
    manifest = Manifest(
        algorithm=algorithm,
        classes=3 if present[NEUTRAL] else 2,
        features=spec,
        reference_histogram=score_histogram(reference[:, -1] - reference[:, 0]),
        figures={"temperature": temperature},
        lineage={
            "posts": dict(zip(LABELS, data.class_counts.tolist(), strict=True)),
            holdout.SEEN: holdout.pack(holdout.fingerprints(data.texts)),
        },
    )
    bias = np.where(present, _centred(bias, present) / temperature, [_NEVER, 0, _NEVER])
    weights = _centred(weights, present) / temperature
    return Model(manifest, keys, weights.astype(np.float32), bias, common_words(features))


def _fold_numbers(features: Features) -> Ints:
    """By content, so that copies of a post are never on both sides of a split."""
    sums = np.append(np.uint64(0), np.cumsum(features.pairs >> np.uint64(40)))
    return np.diff(sums[features.ends], prepend=np.uint64(0)).astype(np.int64) % _FOLDS


def _centred(values: Floats, present: Mask) -> Floats:
    """The same probabilities, from values that sum to 0: one above 0 speaks for its class."""
    centred: Floats = (values - (values @ (present / present.sum()))[..., None]) * present
    return centred
