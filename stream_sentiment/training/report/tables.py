"""The figures of a comparison as tables of text, for both the terminal and the page."""

from collections.abc import Callable
from statistics import stdev
from typing import NamedTuple

from stream_sentiment.model.table import LABELS, NEUTRAL
from stream_sentiment.training.assessment import Assessment, Comparison

# Else 1,503 of 2,000 shows as 75.1% or 75.2%, depending on how it was added up.
_HALVES_UP = 1e-12


class Table(NamedTuple):
    """The first cell of each row names it."""

    header: list[str]
    rows: list[list[str]]
    marked: frozenset[tuple[int, int]] = frozenset()  # the row and column of cells to stress


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share + _HALVES_UP:.1%}"


def overview(comparison: Comparison) -> Table:
    """A column for each model. With several, the best of each row is marked."""
    results = comparison.assessments
    figures = [result.figures for result in results]
    rows: list[list[str]] = []
    marked: set[tuple[int, int]] = set()

    def add(title: str, values: list[float], pattern: str, best: Callable[..., float]) -> None:
        cells = [pattern.format(value + _HALVES_UP) for value in values]
        if len(set(cells)) > 1:
            winner = pattern.format(best(values) + _HALVES_UP)
            marked.update((len(rows), at) for at, cell in enumerate(cells, 1) if cell == winner)
        rows.append([title, *cells])

    add("Accuracy", [each.accuracy for each in figures], "{:.1%}", max)
    if results[0].fold_accuracies:
        spreads = [100 * stdev(result.fold_accuracies) for result in results]
        rows.append(["Its deviation over folds", *(f"{spread:.1f} points" for spread in spreads)])
    add("Macro recall", [each.macro_recall for each in figures], "{:.1%}", max)
    add("Macro F1", [each.macro_f1 for each in figures], "{:.1%}", max)
    add("Share error", [100 * each.share_error for each in figures], "{:.1f} points", min)
    add("Calibration error", [each.calibration_error for each in figures], "{:.3f}", min)
    sided = [each.two_class_accuracy for each in results if each.two_class_accuracy is not None]
    if sided and any(LABELS[NEUTRAL] in each.classes for each in figures):
        add("Two-class accuracy", sided, "{:.1%}", max)
    return Table(["", *(result.name for result in results)], rows, frozenset(marked))


def per_class(result: Assessment) -> Table:
    rows = [
        [
            label,
            f"{each.posts:,}",
            *map(percent, (each.precision, each.recall, each.f1)),
            *map(percent, (each.true_share, each.predicted_share)),
        ]
        for label, each in result.figures.classes.items()
    ]
    return Table(["Class", "Posts", "Precision", "Recall", "F1", "True share", "Predicted"], rows)


def confusion(result: Assessment) -> Table:
    """The right answers are marked."""
    names = list(result.figures.classes)
    places = [LABELS.index(name) for name in names]
    counts = result.figures.confusion
    rows = [[LABELS[true], *(f"{counts[true][said]:,}" for said in places)] for true in places]
    diagonal = frozenset((at, at + 1) for at in range(len(names)))
    return Table(["Labelled", *(f"Said {name}" for name in names)], rows, diagonal)


def calibration(result: Assessment) -> Table:
    rows = [
        [percent(each.confidence), percent(each.accuracy), f"{each.posts:,}"]
        for each in result.figures.calibration
    ]
    return Table(["How sure", "How often right", "Posts"], rows)
