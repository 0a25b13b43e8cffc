"""From produce to committed result, and the idle worker: `python -m benchmarks.latency DATA`."""

import statistics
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
WARM_UP_SECONDS = 2
IDLE_SECONDS = 30


def send(topic, messages, rate, sent):
    producer = Producer(configuration(topic.bootstrap, {"linger.ms": 1}))
    producer.list_topics(topic.name)
    began = time.monotonic()
    for number, message in enumerate(messages):
        if (early := began + number / rate - time.monotonic()) > 0:
            time.sleep(max(early, 0.001))
        sent[number] = time.monotonic()
        producer.produce(topic.name, message, str(number))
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


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False))
@click.option("--runs", default=5, show_default=True)
@click.option("--seconds", default=8, show_default=True, help="Of traffic in one run.")
def main(data, runs, seconds):
    """DATA is the folder of public tweets. Prints a Markdown table of medians."""
    count = 20_000 * (seconds + WARM_UP_SECONDS)
    messages = make("plain-json", distinct_texts(data, count), count)
    print("| Delivery | Records a second | p50 ms | p99 ms (range) | Share of a core |")
    print("|---|--:|--:|--:|--:|")
    with broker() as bootstrap:
        for delivery in ("exactly-once", "at-least-once"):
            topic = Topic(bootstrap, create_topic(bootstrap, partitions=PARTITIONS), PARTITIONS, 0)
            settings = {"group.id": unique(), "isolation.level": "read_committed"}
            with (
                output_topic(topic) as output,
                closing(Consumer(configuration(bootstrap, settings))) as consumer,
                reading(worker_command(topic, output, "--delivery", delivery)) as worker,
            ):
                consumer.assign([TopicPartition(output, p, 0) for p in range(PARTITIONS)])
                for rate in (20_000, 100):
                    some = messages[: rate * (seconds + WARM_UP_SECONDS)]
                    cpu = cpu_seconds(worker)
                    laps = [ages(topic, consumer, some, rate) * 1000 for _ in range(runs)]
                    share = (cpu_seconds(worker) - cpu) * rate / len(some) / runs
                    p50, p99 = ([np.percentile(lap, p) for lap in laps] for p in (50, 99))
                    tail = f"{statistics.median(p99):.0f} ({min(p99):.0f}–{max(p99):.0f})"
                    middle = f"{statistics.median(p50):.0f}"
                    print(
                        f"| {delivery} | {rate:,} | {middle} | {tail} | {share:.1%} |", flush=True
                    )
                cpu = cpu_seconds(worker)
                time.sleep(IDLE_SECONDS)
                print(f"| {delivery} | 0 | | | {(cpu_seconds(worker) - cpu) / IDLE_SECONDS:.1%} |")


if __name__ == "__main__":
    main()
