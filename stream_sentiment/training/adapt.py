"""Adapt a model to new labels without forgetting what it knew.

All that is learnt is linear in the features, so it folds back into one table of weights, and an
adapted model costs no more to serve than its base.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs
from scipy.sparse import csr_array

from stream_sentiment.columns import Column, Floats, Ints, Mask
from stream_sentiment.errors import InputError
from stream_sentiment.files.wording import listed
from stream_sentiment.model.table import (
    LABELS,
    NEGATIVE,
    NEUTRAL,
    POSITIVE,
    Model,
    find_keys,
    score_histogram,
)
from stream_sentiment.text.keys import HASH, Keys
from stream_sentiment.training import holdout
from stream_sentiment.training.adjustment import Evidence
from stream_sentiment.training.calibration import fit_temperature, softmax
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.samples import CORRECTION, RANDOM, SAMPLES
from stream_sentiment.training.shares import share_offsets
from stream_sentiment.training.vectors import frequent, vectorize, vocabulary

# The temperature and the shares are fitted to posts that were left out of a trial fit.
FEWEST_TRIED, ENOUGH_TRIED = 30, 4000
FEWEST_FOR_REFERENCE = 200
# With more posts than this, a rare pair of words is not worth its place in the table.
POSTS_PER_SIGHTING = 50_000
FOLDS, FOLDS_OF_MANY, MANY = 10, 3, 10_000


def adapt(base: Model, data: Dataset, samples: Sequence[str], prints: Ints | None = None) -> Model:
    """`samples` says how each post was picked; only random ones set the class balance.

    `prints` are the texts' `holdout.fingerprints`, if the caller has them. A two-class model
    gains the neutral class if the labels have it. The same input gives the same model.
    """
    counts = Counter(samples)
    if unknown := sorted(counts.keys() - set(SAMPLES)):
        raise InputError(f"a label's sample is one of {', '.join(SAMPLES)}, not {listed(unknown)}")
    if not len(data):
        raise InputError("there are no labelled posts to adapt to")
    prints = holdout.fingerprints(data.texts) if prints is None else prints
    picked, texts = np.array(samples), Column.of_texts(data.texts)
    start = _starting_point(base, data)
    classes = np.array([True, start.manifest.classes == 3, True])

    logits = start.score(texts).logits
    traits, trait_origin, summaries = _summarise(start, texts, logits)
    keys, rarity, words = _word_matrix(start, texts)
    logits = np.where(classes, logits, -np.inf)
    evidence = Evidence(logits, summaries, words, data.labels, picked == CORRECTION, prints)
    mix, word_weights, bias = evidence.fit(np.ones(len(data), np.bool_))

    all_keys = frequent(np.concatenate([start.keys, keys]), 1)
    weights = np.zeros((len(all_keys), 3))
    weights[np.searchsorted(all_keys, start.keys)] = start.weights + traits @ mix
    weights[np.searchsorted(all_keys, keys)] += word_weights * rarity[:, None]
    bias = start.bias + trait_origin @ mix + bias

    reference = start.manifest.reference_histogram
    rows, tried = _tried_unseen(evidence, picked == RANDOM, prints)
    if len(rows):
        tried, places = tried[:, classes], (np.cumsum(classes) - 1)[data.labels[rows]]
        temperature = fit_temperature(tried, places)
        offsets = share_offsets(tried / temperature, places)
        weights, bias = weights / temperature, bias / temperature
        bias[classes] += offsets
        if len(rows) >= FEWEST_FOR_REFERENCE:
            probabilities = softmax(tried / temperature + offsets)
            reference = score_histogram(probabilities[:, -1] - probabilities[:, 0])

    lineage = {
        "base": base.name,
        "posts": dict(zip(LABELS, data.class_counts.tolist(), strict=True)),
        "samples": {sample: counts[sample] for sample in SAMPLES},
        holdout.SEEN: holdout.pack(np.concatenate([holdout.seen_by(base), prints])),
    }
    manifest = structs.replace(
        start.manifest, reference_histogram=reference, figures={}, lineage=lineage
    )
    return Model(manifest, all_keys, weights * classes, bias * classes, base.common_words)


def _starting_point(base: Model, data: Dataset) -> Model:
    neutral = data.class_counts[NEUTRAL]
    if base.manifest.classes == 3 or not neutral:
        return base
    weights, bias = base.weights.copy(), base.bias.copy()
    weights[:, NEUTRAL] = weights.sum(axis=1) / 2
    bias[NEUTRAL] = bias.sum() / 2 + np.log(neutral / len(data))
    manifest = structs.replace(base.manifest, classes=3)
    return replace(base, manifest=manifest, weights=weights, bias=bias)


def _summarise(model: Model, texts: Column, logits: Floats) -> tuple[Floats, Floats, Floats]:
    """Traits of each feature, an origin, and each text's sum of traits from that origin.

    They are its three weights, its lean to either side, 1 (whose sum measures length), and the
    last three again for common words alone. A feed may weigh them otherwise: where people write
    to complain, one bad word outweighs a kind one.
    """
    lean = model.weights[:, POSITIVE] - model.weights[:, NEGATIVE]
    of_all = np.column_stack([np.maximum(lean, 0), np.maximum(-lean, 0), np.ones_like(lean)])
    of_common = of_all * (find_keys(model.common_words, model.keys & HASH) >= 0)[:, None]
    manifest = structs.replace(model.manifest, classes=3)
    added = [
        Model(manifest, model.keys, values, np.zeros(3)).score(texts).logits
        for values in (of_all, of_common)
    ]
    # Only the differences between a feature's weights mean anything.
    centring = np.eye(3) - 1 / 3
    traits = np.column_stack([model.weights @ centring, of_all, of_common])
    sums = np.column_stack([(logits - model.bias) @ centring, *added])
    mean, spread = sums.mean(axis=0), np.sqrt(sums.var(axis=0) + 0.1)
    return traits / spread, -mean / spread, (sums - mean) / spread


def _word_matrix(model: Model, texts: Column) -> tuple[Keys, Floats, csr_array]:
    """The texts' features, a scale for each that favours rare ones, and the scaled matrix."""
    spec = model.manifest.features
    features = spec.extract(texts)
    sightings = 1 + len(texts) // POSTS_PER_SIGHTING
    keys = vocabulary(features, min(sightings, 2), min(sightings, 5))
    matrix = vectorize(spec, features, keys)
    posts = np.bincount(matrix.indices, minlength=len(keys))
    rarity = np.sqrt(np.log((2 + len(texts)) / (1 + posts)))
    values = (matrix.data * rarity[matrix.indices]).astype(np.float32)
    # Rows of length one on average, so that one penalty suits every way of counting.
    length = np.sqrt(np.square(values).sum(dtype=np.float64) / len(texts)) or 1.0
    matrix.data = values / np.float32(length)
    return keys, rarity / length, matrix


def _tried_unseen(evidence: Evidence, random: Mask, prints: Ints) -> tuple[Ints, Floats]:
    """Random rows, and their logits under fits that left out their wording."""
    rows, logits = np.empty(0, np.int64), np.empty((0, 3))
    folds = FOLDS if len(prints) < MANY else FOLDS_OF_MANY
    folds = max(folds, int(random.sum()) // (2 * ENOUGH_TRIED))
    numbers = prints // holdout.HELD_OUT_ONE_IN % folds
    for fold in range(folds if np.count_nonzero(random) >= FEWEST_TRIED else 0):
        held = np.flatnonzero(random & (numbers == fold))
        if len(held) and len(rows) < ENOUGH_TRIED:
            trial = evidence.fit(~np.isin(prints, prints[held]))
            rows = np.append(rows, held)
            logits = np.concatenate([logits, evidence.adjusted(trial, held)])
    return rows, logits
