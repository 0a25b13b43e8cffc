"""A million tweets in each compression, and once with a kill: `python -m tests.million DATA`."""

import subprocess
import sys
from collections import Counter

import click
import msgspec

from benchmarks.corpus import distinct_texts
from benchmarks.messages import make
from benchmarks.race import broker
from tests.clients import administer, create_topic, produce, read_batches, unique, wait_until
from tests.processes import worker

RECORDS = 1_000_000


class Result(msgspec.Struct):
    label: str


def results_in(bootstrap, topic):
    return Counter(m.value() for batch in read_batches(bootstrap, topic) for m in batch)


def check(bootstrap, messages, expected, codec, options, kill=False):
    source, target = create_topic(bootstrap, partitions=6), unique()
    produce(bootstrap, source, messages, {"compression.type": codec, "linger.ms": 20})
    if kill:
        with worker(bootstrap, source, target, *options) as first:
            first.wait_until(lambda: first.metric("records_total") > RECORDS / 3, 300)
        before = results_in(bootstrap, target).total()
        assert 0 < before < expected.total(), "the kill came too late"
    with worker(bootstrap, source, target, *options) as running:
        if kill:
            wait_until(lambda: results_in(bootstrap, target).total() >= expected.total(), 300)
        else:
            running.wait_until(lambda: running.metric("records_total") >= RECORDS, 300)
            labels = Counter(msgspec.json.decode(line, type=Result).label for line in expected)
            assert labels == {label: running.metric("posts_total", label=label) for label in labels}
            assert running.metric("records_total", outcome="scored") == expected.total()
            assert running.metric("records_total") == RECORDS
        assert running.stop() == 0
    assert results_in(bootstrap, target) == expected
    administer(bootstrap, "delete_topics", [source, target])
    how = " ".join([codec, *options, *["with kill -9"] * kill])
    print(f"{how}: {expected.total():,} results, each once and as `classify` prints it", flush=True)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False))
def main(data):
    """DATA is the folder of public tweets."""
    messages = make("plain-json", distinct_texts(data, RECORDS), RECORDS)
    with broker() as bootstrap:
        # Without the language gate, every record has a result.
        for options, codecs in (
            (["--no-language-gate"], ["none", "gzip", "snappy", "lz4", "zstd"]),
            ([], ["lz4"]),
        ):
            command = [sys.executable, "-m", "stream_sentiment", "classify", *options]
            printed = subprocess.check_output(command, input=b"\n".join(messages)).splitlines()
            assert len(printed) == RECORDS
            expected = Counter(line for line in printed if line.startswith(b'{"type":"result"'))
            for codec in codecs:
                check(bootstrap, messages, expected, codec, options)
            check(bootstrap, messages, expected, "none", options, kill=True)


if __name__ == "__main__":
    main()
