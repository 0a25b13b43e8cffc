"""The stage that runs on a CPU: fit both tables, and put them into the package."""

from pathlib import Path

import numpy as np
from scipy.sparse import block_diag, csr_array, eye_array, hstack
from scipy.special import softmax

from recipes.bundle.finishing import finish
from recipes.bundle.priors import word_priors
from recipes.bundle.sharing import Freedom, shared_parts
from recipes.bundle.sources import TRAINING, read_source
from recipes.bundle.student import Lesson, fit_student
from stream_sentiment.columns import Column
from stream_sentiment.model.catalog import BUNDLED_FOLDER
from stream_sentiment.model.file import save
from stream_sentiment.text.features import fast_features, negated, term_keys
from stream_sentiment.training.algorithms import ALGORITHMS
from stream_sentiment.training.bayes import log_likelihoods
from stream_sentiment.training.descent import Linear
from stream_sentiment.training.vectors import vectorize, vocabulary

_PRIOR_COUNTS = 30


def build_models(data: Path) -> None:
    words, priors = word_priors(data)
    sources = [read_source(data, f"{name}.train") for name in TRAINING]
    features = fast_features(Column.of_texts([text for each in sources for text in each.texts]))
    plain = term_keys(words)
    rated = plain[priors[:, -4:].any(axis=1)]
    keys = np.unique(np.concatenate([vocabulary(features, 2, 4), plain, negated(rated)]))
    targets = np.concatenate(
        [
            np.eye(3)[source.labels] * source.balance()[:, None] * weight
            for source, weight in zip(sources, TRAINING.values(), strict=True)
        ]
    )
    # Each set after the first gets an intercept of its own, which is not served.
    sets = np.repeat(np.eye(len(sources))[:, 1:], [len(each.texts) for each in sources], axis=0)
    matrix = hstack([vectorize(ALGORITHMS["lr"][0], features, keys), csr_array(sets)], format="csr")
    priors = np.pad(priors, ((0, 0), (0, 1)), constant_values=0.5)
    parts, blocks = shared_parts(keys, words, priors, Freedom())
    parts = block_diag([parts, eye_array(sets.shape[1])], format="csr").astype(np.float32)
    weights, bias = fit_student(Lesson(matrix, targets), parts, blocks, steps=30)
    weights = weights[: len(keys)]
    save(finish("lr", keys, Linear(weights, bias), data), BUNDLED_FOLDER / "lr.npz")

    counts = vectorize(ALGORITHMS["nb"][0], features, keys).T @ targets
    likelihoods = log_likelihoods(counts + _PRIOR_COUNTS * softmax(weights / 2, axis=1), 0.01)
    save(finish("nb", keys, Linear(likelihoods, np.zeros(3)), data), BUNDLED_FOLDER / "nb.npz")
