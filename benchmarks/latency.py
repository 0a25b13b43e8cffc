"""From produce to committed result, and the idle worker: `python -m benchmarks.latency DATA`."""

import statistics
import sys
import threading
import time
from contextlib import closing

import click
import numpy as np
from confluent_kafka import Consumer, Producer, TopicPartition

from benchmarks.corpus import distinct_texts
from benchmarks.messages import FIRST_ID, make
from benchmarks.race import Topic, broker, cpu_seconds, output_topic, reading, worker_command
from tests.clients import configuration, create_topic, unique

PARTITIONS = 6
RATES = (20_000, 100)
WARM_UP_SECONDS = 1
IDLE_SECONDS = 20


def send(topic, messages, rate, sent):
    producer = Producer(configuration(topic.bootstrap, {"linger.ms": 1}))
    producer.list_topics(topic.name)
    began = time.monotonic()
    for number, message in enumerate(messages):
        if (early := began + number / rate - time.monotonic()) > 0:
            producer.poll(0)
            time.sleep(max(early, 0.001))
        sent[number] = time.monotonic()
        producer.produce(topic.name, message, str(FIRST_ID + number))
    producer.flush()


def ages(topic, consumer, messages, rate):
    """Seconds from the call of `produce` until a read_committed consumer has the result."""
    sent, seen = np.zeros(len(messages)), np.full(len(messages), np.nan)
    sender = threading.Thread(target=send, args=(topic, messages, rate, sent))
    sender.start()
    quiet_since = time.monotonic()
    while sender.is_alive() or time.monotonic() < quiet_since + 1:
        if results := consumer.consume(10_000, 0.001):
            quiet_since = time.monotonic()
            seen[[int(result.key()) - FIRST_ID for result in results]] = quiet_since
    measured = (seen - sent)[WARM_UP_SECONDS * rate :]
    # A post that the language gate skips has no result.
    return measured[~np.isnan(measured)]


def latencies(topic, consumer, messages, rate, runs, seconds):
    """The table's cells for the median and the 99th percentile."""
    some = messages[: rate * (seconds + WARM_UP_SECONDS)]
    laps = [ages(topic, consumer, some, rate) * 1000 for _ in range(runs)]
    p50, p99 = ([np.percentile(lap, p) for lap in laps] for p in (50, 99))
    tail = f"{statistics.median(p99):.0f} ({min(p99):.0f}–{max(p99):.0f})"
    return f"{statistics.median(p50):.0f} | {tail}"


def new_topic(bootstrap):
    return Topic(bootstrap, create_topic(bootstrap, partitions=PARTITIONS), PARTITIONS, 0)


def reader_of(bootstrap, name):
    settings = {"group.id": unique(), "isolation.level": "read_committed"}
    consumer = Consumer(configuration(bootstrap, settings))
    consumer.assign([TopicPartition(name, partition, 0) for partition in range(PARTITIONS)])
    return closing(consumer)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False))
@click.option("--runs", default=5, show_default=True)
@click.option("--seconds", default=5, show_default=True, help="Of traffic in one run.")
def main(data, runs, seconds):
    """DATA is the folder of public tweets. Prints a Markdown table of medians."""
    count = max(RATES) * (seconds + WARM_UP_SECONDS)
    messages = make("plain-json", distinct_texts(data, count), count)
    # The sender and the reader share this interpreter, and must not keep each other waiting.
    sys.setswitchinterval(0.0005)
    print("| Delivery | Records a second | p50 ms | p99 ms (range) | Share of a core |")
    print("|---|--:|--:|--:|--:|")
    with broker() as bootstrap:
        topic = new_topic(bootstrap)
        with reader_of(bootstrap, topic.name) as consumer:
            for rate in RATES:
                figures = latencies(topic, consumer, messages, rate, runs, seconds)
                print(f"| No worker: the input topic | {rate:,} | {figures} | |", flush=True)
        for delivery in ("exactly-once", "at-least-once"):
            topic = new_topic(bootstrap)
            with (
                output_topic(topic) as output,
                reader_of(bootstrap, output) as consumer,
                reading(worker_command(topic, output, "--delivery", delivery)) as worker,
            ):
                for rate in RATES:
                    cpu = cpu_seconds(worker)
                    figures = latencies(topic, consumer, messages, rate, runs, seconds)
                    share = (cpu_seconds(worker) - cpu) / (seconds + WARM_UP_SECONDS) / runs
                    print(f"| {delivery} | {rate:,} | {figures} | {share:.1%} |", flush=True)
                cpu = cpu_seconds(worker)
                time.sleep(IDLE_SECONDS)
                print(f"| {delivery} | 0 | | | {(cpu_seconds(worker) - cpu) / IDLE_SECONDS:.1%} |")


if __name__ == "__main__":
    main()
