"""Fitted weights become a model that can ship: calibrated, compact and with a language gate."""

from dataclasses import replace
from itertools import product

import numpy as np
from msgspec import structs

from recipes.bundle.sources import TRAINING
from stream_sentiment.columns import Column, Floats, Ints
from stream_sentiment.model.language import common_words
from stream_sentiment.model.manifest import Manifest
from stream_sentiment.model.table import Model, score_histogram
from stream_sentiment.text.features import fast_features
from stream_sentiment.text.keys import Keys
from stream_sentiment.training import holdout
from stream_sentiment.training.algorithms import ALGORITHMS
from stream_sentiment.training.calibration import fit_temperature
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.descent import Linear

_STEPS = 1024  # weights are whole multiples of its inverse, which halves the files
_SHIFTS = np.linspace(-1, 1, 41)


def finish(
    algorithm: str, keys: Keys, fitted: Linear, learnt: list[str], validation: list[Dataset]
) -> Model:
    """`learnt` has the training texts. The validation sets stand for the feeds to come."""
    manifest = Manifest(algorithm=algorithm, features=ALGORITHMS[algorithm][0])
    weights, bias = (values - values.mean(axis=-1, keepdims=True) for values in fitted)
    texts = Column.of_texts([text for posts in validation for text in posts.texts])
    labels = np.concatenate([posts.labels for posts in validation])
    logits = Model(manifest, keys, weights, bias).score(texts).logits
    shift = _best_shift(logits, labels, validation)
    bias, temperature = bias + shift, fit_temperature(logits + shift, labels)

    rounded = np.rint(weights / temperature * _STEPS) / _STEPS
    gate = common_words(fast_features(Column.of_texts(learnt)))
    model = Model(manifest, keys, rounded, bias / temperature, gate)
    scores = model.score(texts)
    described = structs.replace(
        manifest,
        reference_histogram=score_histogram(scores.score[scores.readable]),
        figures={"temperature": temperature},
        lineage={"sets": list(TRAINING), holdout.SEEN: holdout.pack(holdout.fingerprints(learnt))},
    )
    return replace(model, manifest=described)


def _best_shift(logits: Floats, labels: Ints, validation: list[Dataset]) -> Floats:
    """The change of bias with the best mean macro recall: each set ends "neutral" elsewhere."""
    worth = np.concatenate([1 / posts.class_counts[posts.labels] for posts in validation])
    shifts = np.array(list(product(_SHIFTS, [0], _SHIFTS))) * fit_temperature(logits, labels)
    recalls = [worth @ ((logits + shift).argmax(axis=1) == labels) for shift in shifts]
    return np.asarray(shifts[np.argmax(recalls)])
