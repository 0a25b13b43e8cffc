"""One HTML file that needs nothing else: no script, font or image is fetched."""

from html import escape

import numpy as np

from stream_sentiment.model.explain import explain
from stream_sentiment.model.table import LABELS
from stream_sentiment.terminal import printable
from stream_sentiment.training.assessment import Assessment, Comparison
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.report import tables
from stream_sentiment.training.report.charts import Axis, Point, bar_chart, line_chart

MISTAKES_OF_EACH_KIND = 5
LONGEST_TEXT = 400
TERMS_SHOWN = 3
MOST_CURVE_POINTS = 1500
# In a smaller bin, chance alone moves the share of right answers too far to plot.
FEWEST_IN_A_BIN = 10

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #24292f; background: #f6f8fa; margin: 0 }
main { max-width: 1120px; margin: auto; padding: 16px 20px 48px }
h1 { margin-bottom: 0 } h2 { margin: 40px 0 12px } h3 { margin: 24px 0 8px }
h1, h2, p { overflow-wrap: anywhere }
.quiet, dl { color: #57606a } dl { font-size: 13px; margin: 0 } dt { font-weight: 600; float: left }
dt::after { content: ":\\a0" } dd { margin: 0 0 4px }
.note { background: #fff8c5; border-left: 4px solid #d4a72c; padding: 8px 12px }
.grid { display: grid; gap: 16px; margin: 16px 0;
  grid-template-columns: repeat(auto-fit, minmax(min(460px, 100%), 1fr)) }
.card { background: #fff; border: 1px solid #d0d7de; border-radius: 6px; overflow-x: auto }
svg { display: block; max-width: 100%; margin: auto }
table { border-collapse: collapse; width: 100%; font-size: 14px;
  font-variant-numeric: tabular-nums }
th, td { padding: 6px 8px; text-align: right; white-space: nowrap; vertical-align: top }
tr + tr { border-top: 1px solid #e3e6ea } tr:first-child { color: #57606a; font-size: 13px }
th:first-child, td:first-child, .words th, .words td { text-align: left }
.words td:nth-child(n + 4) { white-space: normal; overflow-wrap: anywhere; min-width: 180px }
.marked { font-weight: 600; background: #dafbe1 }
"""
_MEANINGS = {
    "Macro recall, macro F1": "means over the labelled classes, so a rare class counts in full",
    "Share error": "how far a dashboard's share of a class is off, on average",
    "Calibration error": "the mean gap between how sure a model is and how often it is right",
    "Two-class accuracy": "on negative and positive posts, choosing only between those two",
}


def render(comparison: Comparison) -> str:
    meanings = "".join(f"<dt>{term}</dt><dd>{text}.</dd>" for term, text in _MEANINGS.items())
    parts = [
        f'<h1>Evaluation</h1><p class="quiet">{_safe(comparison.subject)}</p>',
        *(f'<p class="note">{_safe(note)}</p>' for note in comparison.notes),
        _table(tables.overview(comparison)),
        _grid([f"<dl>{meanings}</dl>"]),
        _grid([f'<div class="card">{chart}</div>' for chart in _charts(comparison.assessments)]),
    ]
    for result in comparison.assessments:
        parts += [
            f"<h2>{_safe(result.name)}</h2>",
            _grid([_table(tables.per_class(result)), _table(tables.confusion(result))]),
        ]
        if (mistakes := _mistakes(result, comparison.data)).rows:
            parts += ["<h3>The surest mistakes of each kind</h3>", _table(mistakes, "words")]
    body = "\n".join(parts)
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Evaluation: {_safe(comparison.subject)}</title><style>{_STYLE}</style></head>
<body><main>
{body}
</main></body></html>
"""


def _charts(results: list[Assessment]) -> list[str]:
    recalls: dict[str, dict[str, float]] = {label: {} for label in LABELS}
    shares: dict[str, dict[str, float]] = {label: {} for label in LABELS}
    reliability = {"perfect": [(0.0, 0.0), (1.0, 1.0)]}
    costs: dict[str, list[Point]] = {result.name: [] for result in results}
    for result in results:
        for label, each in result.figures.classes.items():
            shares[label] |= {"labelled": each.true_share, result.name: each.predicted_share}
            if each.recall is not None:
                recalls[label][result.name] = each.recall
        bins = result.figures.calibration
        bins = [each for each in bins if each.posts >= FEWEST_IN_A_BIN] or bins
        reliability[result.name] = [(each.confidence, each.accuracy) for each in bins]
        if curve := result.model.manifest.figures.get("cost_curve"):
            every = -(-len(curve) // MOST_CURVE_POINTS)
            costs[result.name] = [(at + 1, curve[at]) for at in range(0, len(curve), every)]
    recalls, shares = ({c: bars for c, bars in by.items() if bars} for by in (recalls, shares))
    sure, right = Axis("how sure", "{:.0%}", 1), Axis("how often right", "{:.0%}", 1)
    charts = [
        bar_chart("Recall", recalls, Axis(number_format="{:.1%}", top=1)),
        bar_chart("Share of each class", shares, Axis(number_format="{:.1%}"), "labelled"),
        line_chart("Calibration", reliability, sure, right, "perfect"),
    ]
    if any(costs.values()):
        charts.append(line_chart("Cost in training", costs, Axis("step"), Axis("mean log loss")))
    return charts


def _mistakes(result: Assessment, data: Dataset) -> tables.Table:
    """Opposite labels come first: they cost more than a mix-up with neutral."""
    said = result.probabilities.argmax(axis=1)
    surest = np.argsort(-result.probabilities.max(axis=1), kind="stable")
    # The model of the last fold did not score the other folds' posts.
    explained = not result.fold_accuracies
    rows = []
    for true, wrong in ((0, 2), (2, 0), (0, 1), (2, 1), (1, 0), (1, 2)):
        found = surest[(data.labels[surest] == true) & (said[surest] == wrong)]
        for row in found[:MISTAKES_OF_EACH_KIND]:
            text = " ".join(data.texts[row].split())
            shown = text[:LONGEST_TEXT] + "…" * (len(text) > LONGEST_TEXT)
            sure = f"{result.probabilities[row, wrong]:.0%}"
            why = [_drivers(result, data.texts[row], true, wrong)] if explained else []
            rows.append([LABELS[true], LABELS[wrong], sure, shown, *why])
    return tables.Table(["Labelled", "Said", "Sure", "Post", *["Driven by"] * explained], rows)


def _drivers(result: Assessment, text: str, true: int, wrong: int) -> str:
    pulls = {
        term.text[:40]: term.contributions[wrong] - term.contributions[true]
        for term in explain(result.model, text).terms
    }
    strongest = sorted(pulls, key=pulls.__getitem__, reverse=True)[:TERMS_SHOWN]
    return " · ".join(term for term in strongest if pulls[term] > 0)


def _table(table: tables.Table, kind: str = "figures") -> str:
    rows = ["".join(f"<th>{_safe(cell)}</th>" for cell in table.header)]
    for row, cells in enumerate(table.rows):
        marks = (' class="marked"' * ((row, at) in table.marked) for at in range(len(cells)))
        rows.append("".join(f"<td{m}>{_safe(c)}</td>" for m, c in zip(marks, cells, strict=True)))
    lines = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="card"><table class="{kind}">\n{lines}\n</table></div>'


def _grid(cards: list[str]) -> str:
    return '<div class="grid">' + "\n".join(cards) + "</div>"


def _safe(text: str) -> str:
    return escape(printable(text))
