"""Times one process on one topic, from outside, the same way for the worker and for each peer."""

import os
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass

import psutil
from confluent_kafka import Consumer, KafkaException, TopicPartition

from tests.clients import administer, configuration, create_topic, unique, wait_until
from tests.cluster import Cluster, free_port


@dataclass(frozen=True)
class Topic:
    bootstrap: str
    name: str
    partitions: int
    records: int


@dataclass(frozen=True)
class Lap:
    records: int
    cpu_seconds: float
    wall_seconds: float
    peak_bytes: int


@contextmanager
def broker():
    """The address of a broker: the one that $TEST_KAFKA_BOOTSTRAP names, or a new one."""
    if existing := os.environ.get("TEST_KAFKA_BOOTSTRAP"):
        yield existing
    else:
        with Cluster(heap_mb=1024, quick_start=False) as cluster:
            yield cluster.bootstrap


def worker_command(topic, output, *options, module="stream_sentiment"):
    return [
        *(sys.executable, "-m", module, "worker", "--bootstrap-servers", topic.bootstrap),
        *("--input-topic", topic.name, "--output-topic", output),
        *("--metrics-address", f"127.0.0.1:{free_port()}", *options),
    ]


@contextmanager
def output_topic(topic):
    name = create_topic(topic.bootstrap, unique("out"), topic.partitions)
    yield name
    administer(topic.bootstrap, "delete_topics", [name])


@contextmanager
def reading(command):
    """Starts the command, and waits until it says that it has its partitions."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = []
            while "reading partitions" not in (line := process.stderr.readline()):
                said.append(line)
                if not line:
                    raise RuntimeError(f"{command} ended:\n{''.join(said)}")
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def cpu_seconds(process):
    """Of all its threads, in user and kernel mode."""
    return sum(process.cpu_times()[:2])


def has_coordinator(consumer, partitions):
    """A new broker makes its topic of offsets when it is first asked for one."""
    try:
        return consumer.committed(partitions, 60)
    except KafkaException:
        return False


def lap(topic, command_for, quota=None):
    """From getting partitions until the offsets of `quota` records, or of all, are committed."""
    with output_topic(topic) as output:
        group = {"group.id": f"stream-sentiment.{output}", "isolation.level": "read_uncommitted"}
        partitions = [TopicPartition(topic.name, number) for number in range(topic.partitions)]
        with closing(Consumer(configuration(topic.bootstrap, group))) as watcher:
            wait_until(lambda: has_coordinator(watcher, partitions))
            with reading(command_for(output)) as process:
                cpu, began, done, peak = cpu_seconds(process), time.monotonic(), 0, 0
                while done < min(quota or topic.records, topic.records):
                    if process.status() == psutil.STATUS_ZOMBIE or time.monotonic() > began + 300:
                        raise RuntimeError(f"{process.cmdline()} stopped at {done} records")
                    time.sleep(0.01)
                    done = sum(max(at.offset, 0) for at in watcher.committed(partitions, 60))
                    peak = max(peak, process.memory_info().rss)
                return Lap(done, cpu_seconds(process) - cpu, time.monotonic() - began, peak)
