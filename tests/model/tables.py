"""Small models, written by hand or at random."""

import numpy as np

from stream_sentiment.columns import Column
from stream_sentiment.model.manifest import FeatureSpec, Manifest
from stream_sentiment.model.table import Model
from stream_sentiment.text.features import term_keys
from stream_sentiment.training.vectors import vocabulary


def model_of(weights, bias=(0, 0, 0), common="", **manifest):
    keys = term_keys(list(weights))
    order = np.argsort(keys)
    table = np.array(list(weights.values())).reshape(-1, 3)[order]
    words = np.sort(term_keys(common.split()))
    return Model(Manifest(algorithm="hand", **manifest), keys[order], table, bias, words)


def random_model(texts, spec=FeatureSpec(scaling="sqrt")):  # noqa: B008
    keys = vocabulary(spec.extract(Column.of_texts(texts)), 1, 1)
    chance = np.random.default_rng(0)
    manifest = Manifest(algorithm="random", features=spec)
    return Model(manifest, keys, chance.normal(size=(len(keys), 3)), chance.normal(size=3))


def score(model, *texts):
    return model.score(Column.of_texts(texts))
