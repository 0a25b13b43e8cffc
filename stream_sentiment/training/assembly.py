"""The last step of every algorithm: fitted weights become a model that can be served."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from stream_sentiment.columns import Column
from stream_sentiment.model.table import Model, score_histogram

_REFERENCE_TEXTS = 10_000


def with_reference(model: Model, texts: Column) -> Model:
    """The model, with the histogram of its scores on an even sample of these texts."""
    sample = np.arange(0, len(texts), len(texts) // _REFERENCE_TEXTS + 1)
    scores = model.score(texts.take(sample))
    histogram = score_histogram(scores.score[scores.readable])
    return replace(model, manifest=structs.replace(model.manifest, reference_histogram=histogram))
