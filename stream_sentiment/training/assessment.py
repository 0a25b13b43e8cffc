"""Scores labelled posts with models, or with recipes that are trained on the other posts."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from stream_sentiment.classifier import choose_model
from stream_sentiment.columns import Column, Floats
from stream_sentiment.errors import SettingsError
from stream_sentiment.files.wording import counted
from stream_sentiment.model.table import LABELS, NEGATIVE, NEUTRAL, POSITIVE, Model
from stream_sentiment.training import holdout
from stream_sentiment.training.calibration import softmax
from stream_sentiment.training.dataset import Dataset, Progress, no_progress
from stream_sentiment.training.evaluation import Figures, measure
from stream_sentiment.training.posts import Posts
from stream_sentiment.training.recipe import Recipe, recipes_from
from stream_sentiment.training.samples import RANDOM
from stream_sentiment.training.splits import Split

_TEXTS_PER_STEP = 10_000
# A few short posts, such as "thank you", are in every corpus.
_OVERLAP_WORTH_A_NOTE = 0.05


@dataclass(frozen=True, slots=True)
class Assessment:
    """One model's or recipe's results. For a recipe, `model` is that of the last round."""

    name: str
    model: Model
    probabilities: Floats
    figures: Figures
    # On the negative and positive posts, when the model must choose between those two.
    two_class_accuracy: float | None
    fold_accuracies: list[float]  # empty without cross-validation

    def as_json(self) -> dict[str, Any]:
        folds = {"fold_accuracies": self.fold_accuracies} if self.fold_accuracies else {}
        own = {"two_class_accuracy": self.two_class_accuracy, **folds}
        return {"model": self.name, **asdict(self.figures), **own}


@dataclass(frozen=True, slots=True)
class Comparison:
    """Assessments on the same posts, and what a reader must know to judge them."""

    subject: str
    data: Dataset
    assessments: list[Assessment]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        each = [assessment.as_json() for assessment in self.assessments]
        return {**(each[0] if len(each) == 1 else {"models": each}), "notes": self.notes}


@dataclass(frozen=True, slots=True)
class Trial:
    """What to measure. With recipes, `split` picks the posts that everything is measured on."""

    models: list[Model]
    recipes: list[Recipe]
    split: Split
    two_class: bool = False  # no model may answer neutral

    def run(self, posts: Posts, source: str, progress: Progress) -> Comparison:
        labels = posts.data.labels
        if self.recipes:
            posts.data.require_two_classes()
        rounds = self.split.held_out(labels) if self.recipes else [np.ones(len(labels), np.bool_)]
        used = np.any(rounds, axis=0)
        measured = posts.take(used)
        folds = [held[used] for held in rounds] if len(rounds) > 1 else []

        def assess(name: str, model: Model, logits: Floats) -> Assessment:
            truth = measured.data.labels
            if self.two_class or model.manifest.classes == 2:
                logits[:, NEUTRAL] = -np.inf
            probabilities = softmax(logits)
            right = probabilities.argmax(axis=1) == truth
            sided = (logits[:, POSITIVE] > logits[:, NEGATIVE]) == (truth == POSITIVE)
            sided = sided[truth != NEUTRAL]
            return Assessment(
                name,
                model,
                probabilities,
                measure(truth, probabilities),
                two_class_accuracy=float(sided.mean()) if len(sided) else None,
                fold_accuracies=[float(right[fold].mean()) for fold in folds],
            )

        results = [
            assess(model.name, model, _logits(model, measured.data, progress))
            for model in self.models
        ]
        for recipe in self.recipes:
            logits = np.empty((len(labels), 3))
            for number, held in enumerate(rounds):
                if folds:
                    progress(f"Cross-validating {recipe.title}", number, len(folds))
                shown = no_progress if folds else progress
                model = recipe.fit(posts.take(~held), shown)
                logits[held] = _logits(model, posts.data.take(held), shown)
            results.append(assess(recipe.title, model, logits[used]))
        subject = f"{counted(len(measured.data), 'post')} of {source}"
        if self.recipes:
            subject += f": {self.split.describe()}"
        return Comparison(subject, measured.data, results, self._notes(measured, results))

    def _notes(self, posts: Posts, results: list[Assessment]) -> list[str]:
        notes = []
        neutral = posts.data.class_counts[NEUTRAL]
        if np.count_nonzero(posts.data.class_counts) == 1:
            notes.append(
                f"Every post is labelled {LABELS[posts.data.labels[0]]}, so a model that always "
                "says so would get them all right."
            )
        for result in results:
            called_neutral = sum(row[NEUTRAL] for row in result.figures.confusion)
            if neutral and result.model.manifest.classes == 2:
                notes.append(
                    f"{result.name} has no neutral class, so it misses every neutral post. "
                    "--two-class leaves those out."
                )
            elif called_neutral and not neutral:
                notes.append(
                    f"No post is labelled neutral, so the {counted(called_neutral, 'post')} that "
                    f"{result.name} calls neutral count as wrong. --two-class makes it choose."
                )
        if picked := sum(sample != RANDOM for sample in posts.samples):
            notes.append(
                f"The corrections and uncertain posts among these ({picked:,}) are harder than "
                "most, so the figures do not describe the feed."
            )
        return notes + _overlaps(self.models, posts.data)


def trial_from(options: Mapping[str, Any]) -> Trial:
    """With nothing named, the model that a worker would serve is measured."""
    algorithms = options["algorithms"]
    names = ("folds", "hold_out", "shuffle_seed")
    split = {name: options[name] for name in names if options[name] is not None}
    if split and not algorithms and not options["base"]:
        flag = f"--{min(split).replace('_', '-')}"
        raise SettingsError(f"{flag} applies only with --algorithm or --base")
    if "folds" in split and "hold_out" in split:
        raise SettingsError("give --folds or --hold-out, not both")
    recipes = recipes_from(algorithms, options)
    named = options["models"] or ([] if recipes else [None])
    models = [choose_model(name, options["store"]) for name in named]
    distinct = {model.name: model for model in models}
    return Trial(list(distinct.values()), recipes, Split(**split), options["two_class"])


def _overlaps(models: list[Model], data: Dataset) -> list[str]:
    """A model remembers a fixed part of what it was trained on, which serves as a sample."""
    remembering = [model for model in models if holdout.SEEN in model.manifest.lineage]
    prints = holdout.fingerprints(data.texts if remembering else [])
    prints = prints[holdout.may_be_held_out(prints)]
    shares = {
        model.name: np.isin(prints, holdout.seen_by(model)).sum() / max(len(prints), 1)
        for model in remembering
    }
    return [
        f"{name} was trained on about {share:.0%} of these posts, so its figures flatter it."
        for name, share in shares.items()
        if share >= _OVERLAP_WORTH_A_NOTE
    ]


def _logits(model: Model, data: Dataset, progress: Progress) -> Floats:
    """Every post is scored, whatever the language gate thinks of it."""
    parts = []
    for start in range(0, len(data), _TEXTS_PER_STEP):
        progress("Scoring", start, len(data))
        texts = Column.of_texts(data.texts[start : start + _TEXTS_PER_STEP])
        parts.append(model.score(texts).logits)
    return np.concatenate(parts)
