"""Try a second model on live posts without publishing what it says."""

from dataclasses import dataclass

import numpy as np

from stream_sentiment.model.table import Model
from stream_sentiment.pipeline.outcomes import Outcomes


@dataclass(frozen=True, slots=True)
class Shadow:
    model: Model

    def agreements(self, outcomes: Outcomes) -> int:
        """How many of the scored posts this model gives the label that they got."""
        labels = self.model.score(outcomes.texts).probabilities.argmax(axis=1)
        return int(np.count_nonzero(labels == outcomes.labels))
