"""Faults in a seeded order, on several deployments at once and on the cluster under them."""

import contextlib
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tests.faults.catalogue import CLUSTER_FAULTS, worker_faults
from tests.faults.deployment import Deployment
from tests.faults.stage import QUICK_WORKER

WORKERS = 2


@dataclass(frozen=True)
class Plan:
    """The storm lasts until every kind of fault has struck, and both minimums are reached."""

    # For each deployment, whether it runs exactly-once.
    deliveries: tuple[bool, ...]
    rate: int
    faults: int = 0
    records: int = 0
    seed: int = 1
    # Between faults of the cluster, each of which holds up all deployments.
    calm_seconds: float = 0


class Storm:
    """The seed fixes the order of faults; where each one lands depends on timing too."""

    def __init__(self, stage, plan, report=print):
        self.struck = Counter()
        self._stage, self._plan, self._report = stage, plan, report
        self._deployments = []
        self._lock = threading.Lock()
        self._failed = threading.Event()
        self._began = time.monotonic()

    def run(self):
        """Returns the checker's verdict for each deployment."""
        with contextlib.ExitStack() as stack:
            for exactly_once in self._plan.deliveries:
                self._deployments.append(stack.enter_context(self._deploy(exactly_once)))
            for each in self._deployments:
                each.feed.flow(self._plan.rate // len(self._deployments))
            for each in self._deployments:
                each.await_start()
            decks = {
                mode: self._deck(worker_faults(mode), self._plan.seed + mode)
                for mode in self._plan.deliveries
            }
            with ThreadPoolExecutor(len(self._deployments) + 1) as pool:
                jobs = [pool.submit(self._guarded, self._strike_cluster)]
                for number, each in enumerate(self._deployments):
                    deck = decks[each.exactly_once]
                    jobs.append(pool.submit(self._guarded, self._strike, each, deck, number))
            for job in jobs:
                job.result()
            for each in self._deployments:
                each.feed.halt()
            for each in self._deployments:
                each.settle()
            self._report("checking")
            return [each.verdict() for each in self._deployments]

    def _deploy(self, exactly_once):
        arguments = [*QUICK_WORKER, "--batch-interval=200ms"]
        stage = self._stage
        deployment = Deployment(stage.cluster.bootstrap, stage.direct, arguments, exactly_once)
        for _ in range(WORKERS):
            deployment.add_worker()
        return deployment

    def _deck(self, faults, seed):
        """Every fault once, shuffled; then again and again while the minimums are not reached."""
        chance, first = random.Random(seed), True
        while True:
            for fault in chance.sample(list(faults.items()), len(faults)):
                if self._failed.is_set() or (not first and self._enough()):
                    return
                yield fault
            first = False

    def _enough(self):
        return self.struck.total() >= self._plan.faults and self._sent() >= self._plan.records

    def _sent(self):
        return sum(each.feed.sent for each in self._deployments)

    def _strike(self, deployment, deck, number):
        chance = random.Random(f"{self._plan.seed} {number}")
        while True:
            with self._lock:
                name, fault = next(deck, (None, None))
            if fault is None:
                return
            fault(deployment, chance)
            deployment.catch_up()
            self._count(name)

    def _strike_cluster(self):
        chance = random.Random(self._plan.seed)
        for name, fault in self._deck(CLUSTER_FAULTS, self._plan.seed):
            fault(self._stage, self._deployments, chance)
            self._count(name)
            self._failed.wait(self._plan.calm_seconds)

    def _count(self, name):
        with self._lock:
            self.struck[name] += 1
            progress = f"{self.struck.total():4} faults {self._sent():11,} records"
        self._report(f"{time.monotonic() - self._began:6.0f} s {progress}  {name}")

    def _guarded(self, work, *arguments):
        try:
            work(*arguments)
        except BaseException:
            self._failed.set()
            raise
