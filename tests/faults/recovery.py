"""How long readers wait for results after a worker is killed or stopped. All defaults."""

import contextlib
import time

import msgspec
from confluent_kafka import Consumer

from tests.clients import configuration, unique
from tests.faults import traffic
from tests.faults.catalogue import TRANSACTION_MOMENTS
from tests.faults.checker import Result
from tests.faults.deployment import Deployment

RATE = 1000
# So many posts in a row that every partition has some.
SAMPLE = 100


def measure_recovery(bootstrap, workers, rounds, kills=True):
    """Yields (event, seconds), and in the end checks that nothing was lost or doubled.

    The clock runs from the signal until a `read_committed` consumer has the results of the next
    posts. A lone worker is replaced as soon as it has ended, as by a supervisor; of several,
    the others must take over first.
    """
    with Deployment(bootstrap, bootstrap) as deployment:
        for _ in range(workers):
            deployment.add_worker().wait_ready()
        deployment.feed.flow(RATE)
        with contextlib.closing(_reader(deployment)) as reader:
            for moment in [*(TRANSACTION_MOMENTS if kills else []), None, None, None] * rounds:
                _await_next_posts(deployment, reader)
                victim = deployment.workers[0]
                if moment:
                    deployment.retire(victim)
                    deployment.order(victim, "SIGKILL", moment)
                    victim.process.wait()
                began = time.monotonic()
                if not moment:
                    deployment.retire(victim)
                    assert victim.stop() == 0, victim.log
                if workers == 1:
                    deployment.add_worker()
                _await_next_posts(deployment, reader)
                yield f"kill -9 {moment}" if moment else "clean stop", time.monotonic() - began
                if workers > 1:
                    deployment.add_worker().wait_ready()
        problems = deployment.verdict().problems
        assert not problems, problems


def _reader(deployment):
    settings = {"group.id": unique(), "isolation.level": "read_committed"}
    settings |= {"auto.offset.reset": "earliest", "fetch.wait.max.ms": 50}
    reader = Consumer(configuration(deployment.direct, settings))
    reader.subscribe([deployment.output])
    return reader


def _await_next_posts(deployment, reader):
    first, no_posts = deployment.feed.sent, traffic.BROKEN | traffic.SKIPPED
    awaited = {n for n in range(first, first + SAMPLE) if n % traffic.CYCLE not in no_posts}

    def all_arrived():
        for message in reader.consume(100_000, 0.02):
            if message.error() is None:
                awaited.discard(msgspec.json.decode(message.value(), type=Result, strict=False).id)
        return not awaited

    deployment.wait_until(all_arrived, "results to flow", pause=0)
