"""Whether a candidate may replace the promoted model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from scipy.special import stdtr

from stream_sentiment.columns import Column, Floats, Ints
from stream_sentiment.model.table import LABELS, NEGATIVE, POSITIVE, Model
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.evaluation import measure
from stream_sentiment.training.holdout import HELD_OUT_ONE_IN

SIGNIFICANCE = 0.025
# Past these shares of the held-out posts, labels have turned the model round, not taught it.
MOST_CHANGED = 0.45
MOST_REVERSED = 0.25
# People seldom give the opposite label to a post that a model is sure of; flipped labels do. This
# shows a flood that is still too small to turn the candidate round.
SURE_SCORE, MOST_CONTRADICTED, FEWEST_CONTRADICTIONS = 0.5, 0.15, 5
# A near copy of a model differs so evenly that even a trifling gain in Brier score is significant.
GAIN_OVER_ROLLED_BACK = 0.005

Outcome = Literal["promoted", "refused", "waiting"]


@dataclass(frozen=True, slots=True)
class GateSettings:
    min_held_out: int = 50
    auto_promote: bool = True


@dataclass(frozen=True, slots=True)
class Rivals:
    promoted: Model
    # The last model that a user chose. Measuring from it too stops a slow poisoning.
    approved: Model
    rolled_back: Sequence[Model] = ()


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome
    reason: str
    held_out: int
    figures: dict[str, Any] = field(default_factory=dict)

    def accuracies(self) -> dict[str, float]:
        return {
            model: self.figures[model]["accuracy"] if self.figures else np.nan
            for model in ("candidate", "promoted")
        }


def judge(candidate: Model, rivals: Rivals, held_out: Dataset, settings: GateSettings) -> Verdict:
    """`held_out` must be random labels of distinct posts that none of the models learnt from."""
    labels, posts = held_out.labels, len(held_out.labels)
    if posts < settings.min_held_out:
        needed = (settings.min_held_out - posts) * HELD_OUT_ONE_IN
        reason = (
            f"too few random labels to judge it: {posts} are held out and it takes "
            f"{settings.min_held_out}, so label about {needed} more randomly picked posts"
        )
        return Verdict("waiting", reason, posts)

    texts = Column.of_texts(held_out.texts)
    new, old, approved = (
        model.score(texts).probabilities for model in (candidate, rivals.promoted, rivals.approved)
    )
    chance = chance_of_gain(labels, new, old)
    changed, turned = np.maximum(departure(new, old), departure(new, approved)).tolist()
    contradicted = max(contradiction(labels, old), contradiction(labels, approved))
    ours, theirs = _figures(labels, new), _figures(labels, old)
    figures = {"held_out": posts, "against": rivals.promoted.name, "candidate": ours}
    figures |= {"promoted": theirs, "p": chance, "changed": changed, "reversed": turned}
    figures["contradicted"] = contradicted
    comparison = (
        f"accuracy {ours['accuracy']:.1%} against {theirs['accuracy']:.1%}, Brier score "
        f"{ours['brier']:.3f} against {theirs['brier']:.3f}, on {posts:,} held-out labels"
    )

    def verdict(outcome: Outcome, reason: str) -> Verdict:
        return Verdict(outcome, f"{reason} ({comparison})", posts, figures)

    if contradicted > MOST_CONTRADICTED:
        return verdict(
            "waiting",
            f"the labels may be wrong: they say the opposite of {contradicted:.0%} of the posts "
            "that the model was sure of",
        )
    if ours["accuracy"] <= theirs["accuracy"] or ours["brier"] >= theirs["brier"]:
        return verdict("refused", "it is no better than the promoted model")
    if chance > SIGNIFICANCE:
        return verdict("refused", f"its gain may be noise, p = {chance:.2g}; more labels will tell")
    if changed > MOST_CHANGED or turned > MOST_REVERSED:
        return verdict(
            "waiting",
            f"it departs so far that the labels may be wrong: it relabels {changed:.0%} of posts, "
            f"and turns {turned:.0%} from positive to negative or back",
        )
    shares = np.bincount(labels, minlength=len(LABELS)) / posts
    if ours["brier"] >= brier(labels, np.tile(shares, (posts, 1))).mean():
        return verdict("refused", "it is no better than one answer for all posts")
    for model in rivals.rolled_back:
        rejected = model.score(texts).probabilities
        if chance_of_gain(labels, new, rejected, GAIN_OVER_ROLLED_BACK) > SIGNIFICANCE:
            return verdict("refused", f"it is no better than {model.name}, which was rolled back")
    if not settings.auto_promote:
        return verdict("waiting", f"it is better, p = {chance:.2g}, but --no-auto-promote is set")
    return verdict("promoted", f"it is better, p = {chance:.2g}")


def brier(labels: Ints, probabilities: Floats) -> Floats:
    """Each post's squared error. Unlike log loss it is bounded, so no single label can decide."""
    errors: Floats = np.square(probabilities - np.eye(len(LABELS))[labels]).sum(axis=1)
    return errors


def chance_of_gain(labels: Ints, new: Floats, old: Floats, margin: float = 0) -> float:
    """The p-value of a one-sided paired t-test that the Brier score gains more than `margin`.

    Right-or-wrong would throw away so much of each label that a few hundred could show nothing.
    """
    gains = brier(labels, old) - brier(labels, new) - margin
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    return float(stdtr(len(gains) - 1, -gains.mean() / max(error, 1e-9)))


def departure(new: Floats, old: Floats) -> tuple[float, float]:
    """The shares of posts whose label changes, and of those whose label becomes its opposite."""
    steps = np.abs(new.argmax(axis=1) - old.argmax(axis=1))
    return float(np.mean(steps > 0)), float(np.mean(steps == 2))


def contradiction(labels: Ints, probabilities: Floats) -> float:
    """Of the posts that are surely positive or negative, the share with the opposite label."""
    sure = np.abs(probabilities[:, POSITIVE] - probabilities[:, NEGATIVE]) >= SURE_SCORE
    opposite = np.abs(probabilities.argmax(axis=1) - labels)[sure] == 2
    return float(opposite.mean()) if opposite.sum() >= FEWEST_CONTRADICTIONS else 0.0


def _figures(labels: Ints, probabilities: Floats) -> dict[str, float]:
    measured = measure(labels, probabilities)
    return {
        "accuracy": measured.accuracy,
        "macro_f1": measured.macro_f1,
        "share_error": measured.share_error,
        "brier": float(brier(labels, probabilities).mean()),
    }
