"""One input topic with its feed, its group of real workers and their model store."""

import dataclasses
import itertools
import os
import re
import tempfile
import time
from pathlib import Path

import numpy as np
from confluent_kafka import Consumer, IsolationLevel, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec

from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.store import Store
from tests.clients import configuration, create_topic, unique
from tests.faults import checker, traffic
from tests.processes import START_SECONDS, worker

# A worker that makes no progress for this long, with no fault in force, hangs.
PATIENCE_SECONDS = 240
EXPIRED = re.compile(r"ERROR +offsets (\d+) to (\d+) of \S+-(\d+) were deleted")


class Deployment:
    """Workers use `bootstrap`, and all else `direct`. Use it as a context manager."""

    def __init__(self, bootstrap, direct, arguments=(), exactly_once=True, partitions=4):
        self.direct, self.exactly_once = direct, exactly_once
        self._partitions = range(partitions)
        self.input = create_topic(direct, unique("posts"), partitions)
        self.output = f"{self.input}.sentiment"
        self.feed = traffic.Feed(direct, self.input)
        self.workers, self._retired, self._orders = [], [], {}
        client = configuration(direct, {"reconnect.backoff.max.ms": 500})
        # It never joins. The admin call for a group's offsets crashes when the coordinator moves.
        group = {"group.id": f"stream-sentiment.{self.output}", "enable.auto.commit": False}
        self._onlooker = Consumer(client | group | {"isolation.level": "read_uncommitted"})
        self._folder = tempfile.TemporaryDirectory(prefix="deployment-")
        store = str(Path(self._folder.name, "store"))
        self._store, self._swaps = Store.create(store), itertools.count(1)
        delivery = "exactly-once" if exactly_once else "at-least-once"
        self._arguments = [bootstrap, self.input, self.output, *arguments, "--store", store]
        self._arguments += ["--delivery", delivery, "--track", traffic.TAG]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.feed.halt()
        for each in self.workers:
            each.kill()
        self._onlooker.close()
        self._folder.cleanup()

    def add_worker(self, without=""):
        order = Path(self._folder.name, f"order-{len(self._orders)}")
        env = {"FAULT_ORDER": str(order), "FAULT_WITHOUT": without}
        env |= {"FAULT_PARENT": str(os.getpid()), "PYTHONFAULTHANDLER": "1"}
        added = worker(*self._arguments, env=env, module="tests.faults.launcher")
        self._orders[added] = order
        self.workers.append(added)
        return added

    def first_worker(self, without=""):
        """One that has made the group's first commit, which holds no records, and counted it."""
        first = self.add_worker(without)
        return first.wait_until(lambda: first.metric("commits_total"), START_SECONDS)

    def retire(self, leaving):
        """From here on, this worker is expected to end."""
        self.workers.remove(leaving)
        self._retired.append(leaving)

    def order(self, victim, signal_name, moment):
        """Tells a worker to send itself the signal; the function returned says whether it has."""
        order = self._orders[victim]
        order.write_text(f"{signal_name} {moment}")
        return lambda: not order.exists()

    def strike(self, victim, signal_name, moment):
        """As `order`, and waits until it has happened."""
        if signal_name == "SIGKILL":
            self.retire(victim)
        struck = self.order(victim, signal_name, moment)
        self.wait_until(struck, f"a worker to get to the moment {moment}")

    def swap_model(self):
        """Promotes a model that no worker has seen, and returns its name."""
        swap = next(self._swaps)
        base = resolve("nb" if swap % 2 else "lr")
        model = dataclasses.replace(base, bias=np.add(base.bias, [0, swap / 1000, 0]))
        self._store.add(model)
        self._store.promote(model.name)
        return model.name

    def administer(self, call, *arguments, accept=()):
        """An admin call. An error whose code is in `accept` counts as done."""

        def once():
            # A client that has seen a broker die can go without a partition's leader for minutes.
            admin = AdminClient(configuration(self.direct))
            for future in getattr(admin, call)(*arguments, request_timeout=5).values():
                future.result()

        _persistently(once, accept)

    def committed(self):
        return self._offsets(list(self.feed.ends))

    def _offsets(self, partitions):
        asked = [TopicPartition(self.input, partition) for partition in partitions]
        found = _persistently(lambda: self._onlooker.committed(asked, 5)) if asked else []
        return {each.partition: each.offset for each in found if each.offset >= 0}

    def await_start(self):
        """Waits until the group has committed where it begins, on every partition."""
        partitions = self._partitions
        self.wait_until(lambda: len(self._offsets(partitions)) == len(partitions), "the start")

    def catch_up(self):
        """Waits until the group has committed all that the input held at the call."""
        ends = dict(self.feed.ends)

        def caught_up():
            committed = self.committed()
            return all(committed.get(partition, 0) >= end for partition, end in ends.items())

        self.wait_until(caught_up, "the group to catch up")

    def wait_until(self, condition, what, pause=0.2):
        """Fails if a worker ends unasked, or if the wait is so long that they must be stuck."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            self.feed.raise_if_broken()
            if ended := [each for each in self.workers if not each.running]:
                code, log = ended[0].process.returncode, ended[0].log
                raise AssertionError(f"a worker ended unasked, with code {code}:\n{log[-9000:]}")
            if time.monotonic() > deadline:
                logs = "\n--\n".join(each.log[-3000:] for each in self.workers + self._retired[-1:])
                raise AssertionError(f"{self.input} waited in vain for {what}:\n{logs}")
            time.sleep(pause)

    def logs(self):
        return "".join(each.log for each in self._retired + self.workers)

    def settle(self):
        """Ends the feed, lets the workers finish, and stops them."""
        self.feed.finish()
        self.catch_up()
        for each in list(self.workers):
            self.retire(each)
            each.wait_ready()
            assert each.stop() == 0, each.log
        self.wait_until(self._no_open_transactions, "dead workers' transactions to time out")

    def _no_open_transactions(self):
        """Until then, a `read_committed` reader sees a topic end early."""

        def ends(level):
            futures = admin.list_offsets(latest, isolation_level=level).values()
            return sorted(future.result().offset for future in futures)

        admin = AdminClient(configuration(self.direct))
        topics = _persistently(lambda: admin.list_topics(timeout=5).topics)
        latest = {
            TopicPartition(name, partition): OffsetSpec.latest()
            for name, topic in topics.items()
            for partition in topic.partitions
            if name.startswith(self.output)
        }
        levels = IsolationLevel.READ_COMMITTED, IsolationLevel.READ_UNCOMMITTED
        return _persistently(lambda: ends(levels[0]) == ends(levels[1]))

    def verdict(self):
        self.settle()
        logs = self.logs()
        expired = [(int(part), int(a), int(b)) for a, b, part in EXPIRED.findall(logs)]
        output = checker.read_output(self.direct, self.output)
        ledger = self.feed.ledger()
        verdict = checker.check(ledger, output, self.committed(), expired, self.exactly_once)
        if "Traceback" in logs:
            verdict.problems.append(logs[logs.index("Traceback") :][:3000])
        return verdict


def _persistently(call, accept=()):
    """Repeats a call while brokers are away."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return call()
        except KafkaException as failure:
            if failure.args[0].code() in accept:
                return None
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
