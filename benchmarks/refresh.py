"""The time and memory of one `trainer --once`, on one core, as the labels grow.

    python -m benchmarks.refresh DATA_FOLDER [--kafka]

No public set has a million labels, so each post is made of the halves of two public posts of
one class, and a made-up word from a long-tailed vocabulary. Nearly all are then distinct, and
the vocabulary keeps growing, as a real feed's does.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from stream_sentiment.files.labelled import read_labelled
from stream_sentiment.model.store import Store
from stream_sentiment.model.table import LABELS
from tests.clients import create_topic, produce
from tests.cluster import Cluster

SOURCES = ("airline.train.jsonl", "semeval.train.jsonl", "tse.train.jsonl")
SAMPLES = {"random": 0.8, "uncertain": 0.1, "correction": 0.1}
LETTERS = str.maketrans("0123456789", "bakenisoru")


def label_records(folder, count):
    data = read_labelled([str(folder / name) for name in SOURCES])
    words = [text.split() for text in data.texts]
    rows = [np.flatnonzero(data.labels == label) for label in range(len(LABELS))]
    chance = np.random.default_rng(0)
    firsts, seconds = chance.integers(len(words), size=(2, count)).tolist()
    rare = (chance.zipf(1.2, count) % 10**9).tolist()
    samples = chance.choice(list(SAMPLES), count, p=list(SAMPLES.values())).tolist()
    for number, (first, second) in enumerate(zip(firsts, seconds, strict=True)):
        label = data.labels[first]
        head, tail = words[first], words[rows[label][second % len(rows[label])]]
        word = "z" + str(rare[number]).translate(LETTERS)
        text = " ".join([*head[: len(head) // 2], word, *tail[len(tail) // 2 :]])
        record = {"id": f"p{number}", "text": text, "label": LABELS[label]}
        yield json.dumps(record | {"sample": samples[number]}).encode()


def refresh(folder, count, bootstrap):
    """Seconds from the start of the process to its exit, its CPU time, peak bytes, and outcome."""
    with tempfile.TemporaryDirectory() as scratch:
        if bootstrap:
            topic = create_topic(bootstrap, partitions=3)
            produce(bootstrap, topic, label_records(folder, count))
            source = ["--bootstrap-servers", bootstrap, "--labels-topic", topic]
        else:
            with (file := Path(scratch, "labels.jsonl")).open("wb") as lines:
                lines.writelines(record + b"\n" for record in label_records(folder, count))
            source = ["--files-only", str(file)]
        store, core = f"{scratch}/store", max(os.sched_getaffinity(0))
        command = [sys.executable, "-m", "stream_sentiment", "trainer", "--once", "--store", store]
        began = time.perf_counter()
        trainer = subprocess.Popen(
            [*command, "--log-level", "error", *source],
            preexec_fn=lambda: os.sched_setaffinity(0, {core}),
        )
        _, status, usage = os.wait4(trainer.pid, 0)
        seconds = time.perf_counter() - began
        if status:
            sys.exit("the trainer failed")
        outcome = Store(store).index().history[-1].action
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help=f"a folder with {', '.join(SOURCES)}")
    parser.add_argument("--labels", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--kafka", action="store_true", help="read a real broker, not a file")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        bootstrap = stack.enter_context(Cluster()).bootstrap if arguments.kafka else None
        refresh(arguments.data, 1000, bootstrap)  # A first run compiles the kernels.
        print("| Labels | Time | CPU | Times the first: time, CPU | Peak memory | Outcome |")
        print("|--:|--:|--:|--:|--:|---|")
        first = None
        for count in arguments.labels:
            seconds, cpu, peak, outcome = refresh(arguments.data, count, bootstrap)
            first = first or (seconds, cpu)
            growth = f"{seconds / first[0]:.1f}, {cpu / first[1]:.1f}"
            figures = f"{seconds:.1f} s | {cpu:.1f} s | {growth} | {peak / 1e9:.2f} GB"
            print(f"| {count:,} | {figures} | {outcome} |", flush=True)


if __name__ == "__main__":
    main()
