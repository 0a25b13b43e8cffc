"""The pipeline's CPU time per record for each shape of message, without Kafka.

    python -m benchmarks.shapes DATA_FOLDER

"model" is `Model.score` on the batch's posts. "rest" is all else that a worker asks of the
pipeline: reading the messages, tags, results, distributions and the counts for metrics.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.messages import SHAPES, START_MS, make, read_texts
from stream_sentiment.columns import Column
from stream_sentiment.feeds.reader import FeedReader
from stream_sentiment.model.catalog import resolve
from stream_sentiment.pipeline.messages import Messages
from stream_sentiment.pipeline.process import Pipeline
from stream_sentiment.pipeline.settings import PipelineSettings, Tracked


def cpu_microseconds(work: Callable[[], object], repeats: int) -> float:
    """The least of several runs, which is the one that other programs disturbed least."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) * 1e6


def whole(pipeline: Pipeline, messages: Messages) -> object:
    out = pipeline.process(messages)
    return out.results, out.distributions, out.tallies, out.skipped, out.dead, out.deletions


def report(name: str, pipeline: Pipeline, values: list[bytes], repeats: int) -> None:
    count = len(values)
    messages = Messages.numbered(Column.of(values), START_MS, origin="tweets-0-")
    posts = FeedReader(pipeline.settings.fields).read(messages.values)
    texts = posts.texts.take(posts.fates == 0)
    total = cpu_microseconds(lambda: whole(pipeline, messages), repeats) / count
    model = cpu_microseconds(lambda: pipeline.model.score(texts), repeats) / count
    single = Messages.numbered(Column.of(values[:1]), START_MS, origin="tweets-0-")
    alone = cpu_microseconds(lambda: whole(pipeline, single), 20 * repeats)
    size, scored = sum(map(len, values)) / count, len(pipeline.process(messages).scored) / count
    print(
        f"| {name} | {size:.0f} | {scored:.0%} "
        f"| {total:.2f} | {model:.2f} | {total - model:.2f} | {alone:.0f} |"
    )


def tracking(texts: list[str], terms: int) -> PipelineSettings:
    """Ten terms a tag, taken from the texts so that they are found."""
    words = list(dict.fromkeys(w for text in texts for w in text.lower().split() if len(w) > 5))
    rules = [Tracked(f"tag{at}", tuple(words[at : at + 10])) for at in range(0, terms, 10)]
    return PipelineSettings(tracked=tuple(rules))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="a folder with *.val.jsonl files of texts")
    parser.add_argument("--shape", action="append", choices=SHAPES, help="default: all")
    parser.add_argument("--records", type=int, default=20_000, help="in a batch")
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()

    texts, model = read_texts(arguments.data), resolve("lr")
    print("| Shape | Bytes | Scored | µs a record | model | rest | µs for a batch of one |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for shape in arguments.shape or SHAPES:
        values = make(shape, texts, arguments.records)
        report(shape, Pipeline(model), values, arguments.repeats)
        for terms in (20, 200, 2000) if shape == "plain-json" else ():
            pipeline = Pipeline(model, tracking(texts, terms))
            report(f"{shape}, {terms} tracked terms", pipeline, values, arguments.repeats)


if __name__ == "__main__":
    main()
