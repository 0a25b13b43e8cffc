"""`train`: fits one model, saves it, and says what it is."""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.text import Text

from stream_sentiment.console.evaluation import (
    check_target,
    read_posts,
    show_comparison,
    source_names,
)
from stream_sentiment.console.progress import shown_progress
from stream_sentiment.model.file import save
from stream_sentiment.model.table import LABELS, Model
from stream_sentiment.terminal import printable
from stream_sentiment.training.assessment import Trial
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.posts import Sources
from stream_sentiment.training.recipe import Recipe
from stream_sentiment.training.splits import Split

CURVE_ROWS, CURVE_COLUMNS = 6, 60
STALLED = 0.95  # of the first cost
EIGHTHS = " ▁▂▃▄▅▆▇█"


def train(sources: Sources, recipe: Recipe, split: Split, output: Path, as_json: bool) -> None:
    """With a `split.hold_out`, the model is trained without those posts and measured on them."""
    check_target(output, sources.files)
    posts = read_posts(sources)
    comparison = None
    with shown_progress() as progress:
        if split.hold_out is None:
            model, data = recipe.fit(posts, progress), posts.data
        else:
            trial = Trial([], [recipe], split, sources.two_class)
            comparison = trial.run(posts, source_names(sources), progress)
            model = comparison.assessments[0].model
            data = posts.data.take(~split.held_out(posts.data.labels)[0])
    save(model, output)
    if (kept := model.manifest.algorithm) != recipe.algorithm:
        note = f"an adapted model keeps its base's algorithm, {kept}, whatever --algorithm says"
        print(f"Note: {note}", file=sys.stderr)
    if as_json:
        held_out = {"held_out": comparison.as_json()} if comparison else {}
        print(json.dumps({**_summary(model, data), "output": str(output), **held_out}))
        return
    console = Console(soft_wrap=True)
    console.print(Text(printable(f"Wrote {model.name} to {output}"), "bold"), end="\n\n")
    for title, value in _facts(model, data).items():
        console.print(Text.assemble((f"{title:<16}", "dim"), value))
    figures = model.manifest.figures
    if costs := figures.get("cost_curve"):
        console.print(Text("\n" + "\n".join(_curve(costs))))
        safe = figures["safe_learning_rate"]
        if costs[-1] > STALLED * costs[0] and safe > 2 * figures["learning_rate"]:
            hint = f"The cost has hardly fallen. Try --learning-rate {safe:.1g}"
            console.print(Text(hint, "yellow"))
    console.print()
    if comparison:
        show_comparison(comparison, console)
    else:
        command = f"stream-sentiment evaluate FILE --model {shlex.quote(str(output))}"
        console.print(Text(printable(f"Measure it on other posts: {command}"), "dim"))


def _summary(model: Model, data: Dataset) -> dict[str, Any]:
    return {
        "model": model.name,
        "classes": model.manifest.classes,
        "posts": dict(zip(LABELS, data.class_counts.tolist(), strict=True)),
        "vocabulary": len(model.keys),
        "language_gate": bool(len(model.common_words)),
        **model.manifest.figures,
    }


def _facts(model: Model, data: Dataset) -> dict[str, str]:
    figures = model.manifest.figures
    counts = zip(LABELS, data.class_counts.tolist(), strict=True)
    facts = {
        "Trained on": f"{len(data):,} posts: " + ", ".join(f"{n:,} {c}" for c, n in counts if n),
        "Classes": "negative, positive" if model.manifest.classes == 2 else ", ".join(LABELS),
        "Vocabulary": f"{len(model.keys):,} words and word pairs",
        "Language gate": f"{len(model.common_words):,} common words"
        if len(model.common_words)
        else "none: posts in any language are scored",
    }
    if "base" in model.manifest.lineage:
        facts["Started from"] = model.manifest.lineage["base"]
    if "word_class_pairs" in figures:
        pairs = f"{figures['word_class_pairs']:,} (token, class) pairs"
        facts["Vocabulary"] = f"{len(model.keys):,} tokens; {pairs}"
    if "temperature" in figures:
        facts["Calibration"] = f"logits divided by {figures['temperature']:.3g}"
    if "cost_curve" in figures:
        steps = len(figures["cost_curve"])
        rows = [", ".join(f"{w:.6e}" for w in row) for row in np.atleast_2d(figures["theta"])]
        facts |= {
            "First post": str(figures["first_features"]),
            "Weights": ("\n" + " " * 16).join(f"[{row}]" for row in rows),
            "Cost": f"{figures['cost']:.8f} at step {steps:,}, rate {figures['learning_rate']:.3g}",
        }
    return facts


def _curve(costs: list[float]) -> list[str]:
    """The cost at each step as columns that rise from zero."""
    picked = np.array(costs)[np.linspace(0, len(costs) - 1, CURVE_COLUMNS).round().astype(int)]
    heights = (picked / costs[0] * CURVE_ROWS * 8).round().astype(int)
    scale = {CURVE_ROWS - 1: f"{costs[0]:.3f}", CURVE_ROWS // 2: "cost", 0: "0"}
    lines = [
        f"{scale.get(row, ''):>5} │" + "".join(EIGHTHS[n] for n in (heights - 8 * row).clip(0, 8))
        for row in reversed(range(CURVE_ROWS))
    ]
    return [
        *map(str.rstrip, lines),
        " " * 7 + "step 1" + f"{len(costs):,}".rjust(CURVE_COLUMNS - 6),
    ]
