"""Fills Numba's cache with all that a worker and the trainer run."""

import numpy as np

from stream_sentiment.demo.posts import Crowd
from stream_sentiment.model import file
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.table import LABELS
from stream_sentiment.pipeline.process import Pipeline
from stream_sentiment.pipeline.settings import PipelineSettings, parse_tracked
from stream_sentiment.training.adapt import adapt
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.worker.job import warm_up

crowd = Crowd(seed=0)
_, texts, labels = zip(*map(crowd.post, range(300)), strict=True)
data = Dataset(list(texts), np.array([LABELS.index(label) for label in labels]))
settings = PipelineSettings(include_text=True, tracked=parse_tracked(["tag=term"]))

for name in ("lr", "nb"):
    model = resolve(name)
    adapted = file.parse(file.dump(adapt(model, data, ["random"] * len(texts))), name)
    for each in (model, adapted):
        warm_up(Pipeline(each, settings))
