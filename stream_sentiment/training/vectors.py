"""Texts as the rows of a sparse matrix, with a column for each key of a vocabulary.

For any model, `vectorize(spec, spec.extract(texts), model.keys) @ model.weights + model.bias`
is what `model.score(texts).logits` gives.
"""

import numpy as np
from scipy.sparse import csr_array

from stream_sentiment.model.lookup import find_many
from stream_sentiment.model.manifest import FeatureSpec
from stream_sentiment.text.features import Features
from stream_sentiment.text.keys import Keys


def frequent(keys: Keys, at_least: int) -> Keys:
    """The distinct keys that occur so often, in ascending order."""
    ordered = np.sort(keys)
    repeated = ordered[at_least - 1 :]
    repeated = repeated[repeated == ordered[: len(repeated)]]
    first = np.ones(len(repeated), np.bool_)
    first[1:] = repeated[1:] != repeated[:-1]
    return np.compress(first, repeated)


def vocabulary(features: Features, singles_from: int = 1, pairs_from: int = 2) -> Keys:
    """The keys of the tokens and of the pairs that occur at least so often."""
    kept = [frequent(features.singles, singles_from), frequent(features.pairs, pairs_from)]
    return frequent(np.concatenate(kept), 1)


def vectorize(spec: FeatureSpec, features: Features, keys: Keys) -> csr_array:
    """Features that are not among `keys`, which ascend, are left out."""
    kinds = [features.singles, features.pairs] if len(features.pairs) else [features.singles]
    columns = find_many(keys, np.column_stack(kinds).ravel())
    known = np.flatnonzero(columns >= 0)
    bounds = np.searchsorted(known, np.append(0, features.ends * len(kinds)))
    values = np.repeat(spec.scales(features), np.diff(bounds))
    shape = (len(features.ends), len(keys))
    matrix = csr_array((values, columns[known], bounds.astype(np.int32)), shape=shape)
    matrix.sum_duplicates()
    return matrix
