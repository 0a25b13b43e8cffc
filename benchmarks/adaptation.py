"""What labels from one feed give, and what the gate makes of bad ones, on the airline tweets.

    python -m benchmarks.adaptation DATA_FOLDER [--plot docs]

Prints the tables of docs/trainer.md. Labels are drawn from airline.train, and models are measured
on airline.test. To choose settings, use --validate, which never opens the test set.
"""

import argparse
import json
import logging
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from prometheus_client import CollectorRegistry

from stream_sentiment.columns import Column
from stream_sentiment.files.labelled import read_labelled
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.store import Store
from stream_sentiment.model.table import LABELS, Model
from stream_sentiment.service.metrics import TrainerMetrics
from stream_sentiment.trainer.job import Trainer, TrainerSettings
from stream_sentiment.trainer.sources import Sources
from stream_sentiment.training import holdout
from stream_sentiment.training.adapt import adapt
from stream_sentiment.training.algorithms import TrainSettings, train
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.evaluation import measure
from stream_sentiment.training.report.charts import Axis, line_chart

SIZES = (100, 250, 500, 1000, 2000)
DRAWS, POISONED_RUNS, LABELS_PER_RUN = 5, 20, 500
FLOODS = (50, 200, 1500)


@dataclass(frozen=True)
class Draw:
    """The pool is in a random order, so its start is a random sample."""

    pool: Dataset
    test: Dataset

    def first(self, count):
        return self.pool.take(slice(count))

    def figures(self, model):
        found = measure(self.test.labels, probabilities(model, self.test))
        return np.array([found.accuracy, found.macro_f1, found.share_error]) * 100


@dataclass(frozen=True)
class Refresh:
    outcome: str
    candidate: Model
    served: Model


def probabilities(model, data):
    return model.score(Column.of_texts(data.texts)).probabilities


def read(path):
    found = read_labelled([str(path)])
    return Dataset(found.texts, found.labels)


def draws(folder, validate):
    pool = read(folder / "airline.train.jsonl")
    test = None if validate else read(folder / "airline.test.jsonl")
    for seed in range(POISONED_RUNS):
        mixed = pool.take(np.random.default_rng(seed).permutation(len(pool)))
        if validate:
            yield Draw(mixed.take(slice(SIZES[-1])), mixed.take(slice(SIZES[-1], None)))
        else:
            yield Draw(mixed, test)


def refreshed(*rounds, sample="random"):
    """The last of the real trainer's refreshes in a new store, one for each set of labels."""
    with tempfile.TemporaryDirectory() as folder:
        file, url = Path(folder, "labels.jsonl"), f"{folder}/store"
        settings = TrainerSettings(url, Sources(files=(str(file),), file_sample=sample))
        for data in rounds:
            posts = enumerate(zip(data.texts, data.labels.tolist(), strict=True))
            rows = ({"id": at, "text": text, "label": LABELS[y]} for at, (text, y) in posts)
            file.write_text("\n".join(map(json.dumps, rows)))
            outcome = Trainer(settings, TrainerMetrics(CollectorRegistry())).refresh()
        store = Store(url)
        return Refresh(outcome, store.load(store.index().versions[-1].name), store.promoted())


def table(title, header, rows):
    print(f"\n{title}\n\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)


def cell(figures):
    return " / ".join(f"{value:.1f}" for value in figures)


def curve(runs):
    """For each way of learning, the mean figures by number of labels."""

    def adapted(base):
        return lambda data: adapt(resolve(base), data, ["random"] * len(data))

    ways = {
        "--base lr": adapted("lr"),
        "trainer": lambda data: refreshed(data).served,
        "--base nb": adapted("nb"),
        "from scratch": lambda data: train("lr", data, TrainSettings(balanced=False)),
    }
    starts = {"--base lr": "lr", "trainer": "lr", "--base nb": "nb"}
    sizes = sorted({*SIZES, len(runs[0].pool)})
    means = {way: {} for way in ways}
    for way, base in starts.items():
        means[way][0] = np.mean([run.figures(resolve(base)) for run in runs], axis=0)
    for way, fit in ways.items():
        for size in sizes:
            means[way][size] = np.mean([run.figures(fit(run.first(size))) for run in runs], axis=0)
    rows = (
        [f"{size:,}", *(cell(means[way].get(size, [])) for way in ways)] for size in (0, *sizes)
    )
    table(f"Accuracy / macro F1 / share error, mean of {len(runs)} draws", ["Labels", *ways], rows)
    return means


def plot(means, folder):
    for column, (name, title) in enumerate((("accuracy", "Accuracy"), ("f1", "Macro F1"))):
        lines = {
            way: [(size, figures[column]) for size, figures in means[way].items()]
            for way in ("--base lr", "from scratch")
        }
        axes = Axis("Labelled posts"), Axis(f"{title}, %", top=100)
        chart = line_chart(f"{title} on airline tweets", lines, *axes, width=420)
        (folder / f"adaptation-{name}.svg").write_text(chart)


def flipped(labels):
    return 2 - labels


def poisoned(data, part, poison):
    return Dataset(data.texts, np.where(part, poison(data.labels), data.labels))


def gate(runs):
    def in_training(poison):
        def labels(run):
            data = run.first(LABELS_PER_RUN)
            training = ~holdout.may_be_held_out(holdout.fingerprints(data.texts))
            return [poisoned(data, training, poison)]

        return labels

    def flood(size):
        def labels(run):
            data = run.first(LABELS_PER_RUN + size)
            late = np.arange(len(data)) >= LABELS_PER_RUN
            return [run.first(LABELS_PER_RUN), poisoned(data, late, flipped)]

        return labels

    cases = {
        "250 right labels": lambda run: [run.first(250)],
        "500 right labels": lambda run: [run.first(LABELS_PER_RUN)],
        "500, shuffled in the training part": in_training(np.random.default_rng(0).permutation),
        "500, flipped in the training part": in_training(flipped),
        "500, all flipped": lambda run: [poisoned(run.first(LABELS_PER_RUN), True, flipped)],
        **{f"500 right, a refresh, then {size:,} flipped": flood(size) for size in FLOODS},
    }
    outcomes = ("promoted", "refused", "waiting")

    def row(name, labels):
        counts = Counter(refreshed(*labels(run)).outcome for run in runs)
        return [name, *(str(counts[outcome]) for outcome in outcomes)]

    header = ["Random labels", *map(str.capitalize, outcomes)]
    table(f"Verdicts in {len(runs)} runs", header, (row(*case) for case in cases.items()))


def corrections(runs):
    base, outcomes, found = resolve("lr"), Counter(), []
    for run in runs:
        wrong = run.pool.take(probabilities(base, run.pool).argmax(axis=1) != run.pool.labels)
        data = wrong.take(slice(LABELS_PER_RUN))
        done = refreshed(data, sample="correction")
        outcomes[done.outcome] += 1
        mistaken = adapt(base, data, ["random"] * len(data))
        found.append([run.figures(model) for model in (base, done.candidate, mistaken)])
    names = ("The bundled model", "The stored candidate", "Were they marked random")
    rows = (
        [name, cell(figures.mean(axis=0)), f"{figures[:, 0].min():.1f}"]
        for name, figures in zip(names, np.swapaxes(found, 0, 1), strict=True)
    )
    title = f"{len(data)} corrections alone, {len(runs)} draws: {dict(outcomes)}"
    table(title, ["Model", "Accuracy / macro F1 / share error", "Lowest accuracy"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="a folder with airline.{train,test}.jsonl")
    parser.add_argument("--plot", type=Path, help="a folder for the curves, as SVG")
    parser.add_argument("--validate", action="store_true", help="measure on the rest of the pool")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    runs = list(draws(arguments.data, arguments.validate))
    print(f"Bundled models: {resolve('lr').name}, {resolve('nb').name}")
    means = curve(runs[:DRAWS])
    if arguments.plot:
        plot(means, arguments.plot)
    corrections(runs[:DRAWS])
    gate(runs)


if __name__ == "__main__":
    main()
