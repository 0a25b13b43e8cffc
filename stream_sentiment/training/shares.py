"""Move a model's intercepts so that it gives each label as often as people do."""

import numpy as np

from stream_sentiment.columns import Floats, Ints
from stream_sentiment.training.calibration import softmax

# A label is the top logit. Softening that step keeps the search from chasing single posts. It also
# flatters the small classes, so past this many posts the step grows sharper.
SOFTNESS, FEW = 0.3, 500
# The labelled shares are only a sample's. A gap of this many standard errors is left open.
TOLERANCE = 0.6
STEPS = 200


def share_offsets(logits: Floats, labels: Ints) -> Floats:
    """What to add to the logits of random posts that the model has not learnt from.

    Maximum likelihood gets the mean probabilities right, but not the counts of top labels, which
    favour the largest class. Every column of `logits` must be a class that the model has.
    """
    posts, classes = logits.shape
    offsets, softness = np.zeros(classes), SOFTNESS * np.sqrt(FEW / max(posts, FEW))

    def given() -> Floats:
        shares: Floats = (softmax((logits + offsets) / softness).sum(axis=0) + 0.5) / total
        return shares

    total = posts + classes / 2
    labelled = (np.bincount(labels, minlength=classes) + 0.5) / total
    error = TOLERANCE * np.sqrt(labelled * (1 - labelled) / total).sum()
    gap = given() - labelled
    wanted = labelled + gap * error / max(np.abs(gap).sum(), error)
    for _ in range(STEPS):
        offsets += softness * np.log(wanted / given())
    return offsets
