"""Fitted weights become a model that can ship: calibrated, compact and with a language gate."""

import logging
from pathlib import Path

import numpy as np

from recipes.bundle.sources import TRAINING, VALIDATION, read_source
from stream_sentiment.columns import Column
from stream_sentiment.model.language import common_words
from stream_sentiment.model.manifest import Manifest
from stream_sentiment.model.table import Model
from stream_sentiment.text.features import fast_features
from stream_sentiment.text.keys import Keys
from stream_sentiment.training import holdout
from stream_sentiment.training.algorithms import ALGORITHMS
from stream_sentiment.training.assembly import with_reference
from stream_sentiment.training.calibration import fit_temperature
from stream_sentiment.training.descent import Linear
from stream_sentiment.training.evaluation import measure

log = logging.getLogger(__name__)

_STEPS = 1024  # weights are whole multiples of its inverse, which halves the files


def finish(algorithm: str, keys: Keys, fitted: Linear, data: Path) -> Model:
    spec = ALGORITHMS[algorithm][0]
    weights, bias = (values - values.mean(axis=-1, keepdims=True) for values in fitted)
    sets = [read_source(data, f"{name}.val") for name in VALIDATION]
    texts = Column.of_texts([text for source in sets for text in source.texts])
    raw = Model(Manifest(algorithm=algorithm, features=spec), keys, weights, bias)
    labels = np.concatenate([source.labels for source in sets])
    temperature = fit_temperature(raw.score(texts).logits, labels)

    learnt = [text for name in TRAINING for text in read_source(data, f"{name}.train").texts]
    manifest = Manifest(
        algorithm=algorithm,
        features=spec,
        figures={"temperature": temperature},
        lineage={"sets": list(TRAINING), holdout.SEEN: holdout.pack(holdout.fingerprints(learnt))},
    )
    rounded = np.rint(weights / temperature * _STEPS) / _STEPS
    gate = common_words(fast_features(Column.of_texts(learnt)))
    model = with_reference(Model(manifest, keys, rounded, bias / temperature, gate), texts)
    _report(model, data)
    return model


def _report(model: Model, data: Path) -> None:
    for name in VALIDATION:
        source = read_source(data, f"{name}.val")
        figures = measure(source.labels, model.score(Column.of_texts(source.texts)).probabilities)
        log.info("%s on %s.val: macro recall %.1f", model.name, name, 100 * figures.macro_recall)
