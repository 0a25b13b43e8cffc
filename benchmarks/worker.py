"""The worker and its peers on a real broker, in one run: `python -m benchmarks.worker DATA`."""

import functools
import json
import random
import statistics
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import click

from benchmarks import fasttext_peer
from benchmarks.corpus import distinct_texts
from benchmarks.kafka_peers import PEERS
from benchmarks.messages import SHAPES
from benchmarks.race import Topic, broker, lap, worker_command
from stream_sentiment.training.report.charts import Axis, bar_chart
from tests.clients import administer, create_topic, produce

OURS = "stream-sentiment"
FASTTEXT = "confluent-kafka + msgspec + fastText"
# A peer stops after about as many CPU-seconds as the worker needs for the whole topic, or more.
QUOTAS = {FASTTEXT: 400_000, "Quix Streams + VADER": 60_000, "confluent-kafka, copying only": None}
OTHER_QUOTA = 200_000


@dataclass(frozen=True)
class Case:
    shape: str = "plain-json"
    records: int = 1_000_000
    partitions: int = 6
    producer: dict = field(default_factory=dict)
    texts_joined: int = 1
    terms: int = 0
    peers: tuple = ()


CASES = {
    "plain": Case(peers=tuple(PEERS)),
    "twitter-v1": Case("twitter-v1", 400_000, peers=(FASTTEXT,)),
    "jetstream": Case("jetstream", peers=(FASTTEXT,)),
    "one-record-a-batch": Case(records=500_000, producer={"batch.num.messages": 1}),
    "lz4": Case(producer={"compression.type": "lz4"}),
    "zstd": Case(producer={"compression.type": "zstd"}),
    "64-partitions": Case(partitions=64),
    "20-terms": Case(terms=20),
    "200-terms": Case(terms=200),
    "100000-records": Case(records=100_000),
    "long-texts": Case(records=200_000, texts_joined=10),
}


@contextmanager
def filled_topic(bootstrap, case, texts):
    name = create_topic(bootstrap, partitions=case.partitions)
    make, joined = SHAPES[case.shape], case.texts_joined
    records = (
        {"key": str(n), "value": make(n, " ".join(texts[n : n + joined]))}
        for n in range(case.records)
    )
    produce(bootstrap, name, records, {"linger.ms": 20} | case.producer)
    yield Topic(bootstrap, name, case.partitions, case.records)
    administer(bootstrap, "delete_topics", [name])


def tracking(texts, terms):
    """One tag for each term, drawn from the texts' frequent words so that each does match."""
    words = Counter(w for text in texts[:20_000] for w in text.lower().split() if w.isalpha())
    frequent = [word for word, _ in words.most_common(2200)[200:]]
    return [f"--track={word}" for word in random.Random(0).sample(frequent, terms)]


def peer_command(name, topic, case, model, output):
    arguments = (name, topic.bootstrap, topic.name, output, case.shape, str(model))
    return [sys.executable, "-m", "benchmarks.kafka_peers", *arguments]


def race(topic, case, texts, model, runs):
    options = tracking(texts, case.terms)
    laps = {name: [] for name in (OURS, *case.peers)}
    for _ in range(runs):
        laps[OURS].append(lap(topic, lambda output: worker_command(topic, output, *options)))
        for name in case.peers:
            command = functools.partial(peer_command, name, topic, case, model)
            laps[name].append(lap(topic, command, QUOTAS.get(name, OTHER_QUOTA)))
    return laps


def stages(topic):
    with tempfile.NamedTemporaryFile("r") as report:

        def command(output):
            return [*worker_command(topic, output, module="benchmarks.stages"), report.name]

        lap(topic, command)
        return json.load(report)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False))
@click.option(
    "--case", "names", type=click.Choice(list(CASES)), multiple=True, help="Default: all."
)
@click.option("--runs", default=5, show_default=True)
@click.option("--peers/--no-peers", default=True)
@click.option("--chart", type=click.Path(dir_okay=False, path_type=Path), help="Of plain, as SVG.")
def main(data, names, runs, peers, chart):
    """DATA is the folder of public tweets. Prints Markdown tables of medians."""
    texts = distinct_texts(data, 1_000_010)
    timed = {}
    with tempfile.TemporaryDirectory() as folder, broker() as bootstrap:
        model = Path(folder, "fasttext.bin")
        if peers:
            fasttext_peer.train(data, model)
        print("| Case | Loop | Records per CPU-second (range) | Per second | Ours ÷ it | Peak MB |")
        print("|---|---|--:|--:|--:|--:|")
        for name in names or CASES:
            case = CASES[name] if peers else Case(**vars(CASES[name]) | {"peers": ()})
            with filled_topic(bootstrap, case, texts) as topic:
                laps = race(topic, case, texts, model, runs)
                show(name, laps)
                if chart and name == "plain":
                    chart.write_text(draw(laps), encoding="utf-8")
                if CASES[name].peers:
                    timed[name] = {stage: s / case.records for stage, s in stages(topic).items()}
    print("\n| Stage, µs of CPU a record |", " | ".join(timed), "|\n|---|" + "--:|" * len(timed))
    for stage in next(iter(timed.values()), {}):
        print("|", stage, "|", " | ".join(f"{t[stage] * 1e6:.2f}" for t in timed.values()), "|")


def cpu_rates(laps):
    return {name: [each.records / each.cpu_seconds for each in its] for name, its in laps.items()}


def draw(laps):
    medians = {name: statistics.median(rates) for name, rates in cpu_rates(laps).items()}
    bars = {
        name: {"only copies" if "copying" in name else "classifies": round(medians[name], -3)}
        for name in sorted(medians, key=medians.get, reverse=True)
    }
    title = "Records per CPU-second, 200-byte JSON on Apache Kafka"
    return bar_chart(title, bars, Axis(number_format="{:,.0f}"), "only copies", width=720)


def show(case, laps):
    rates = cpu_rates(laps)
    for name, its in laps.items():
        rate, ours = statistics.median(rates[name]), statistics.median(rates[OURS])
        wall = statistics.median(each.records / each.wall_seconds for each in its)
        spread = f"{min(rates[name]) / 1000:,.0f}–{max(rates[name]) / 1000:,.0f} k"
        peak = max(each.peak_bytes for each in its) / 1e6
        figures = f"{round(rate, -3):,.0f} ({spread}) | {round(wall, -3):,.0f} | {ours / rate:.2f}"
        print(f"| {case} | {name} | {figures} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
