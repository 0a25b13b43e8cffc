"""Gets a worker ready, and runs it."""

import gc
import logging
from contextlib import ExitStack

from stream_sentiment.allocator import reuse_buffers
from stream_sentiment.broker.backlog import Backlog, Fetched
from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.encoding import encode
from stream_sentiment.columns import Column
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.follow import Follower
from stream_sentiment.model.store import Store
from stream_sentiment.pipeline.process import Pipeline
from stream_sentiment.service.health import Service
from stream_sentiment.service.metrics import WorkerMetrics, new_registry
from stream_sentiment.service.running import ServiceSettings, running
from stream_sentiment.worker.loop import Worker
from stream_sentiment.worker.settings import WorkerSettings
from stream_sentiment.worker.shadow import Shadow

log = logging.getLogger(__name__)

# The longest that the loop's own deadlines let one turn take, with room to spare.
PATIENCE_SECONDS = 90


def run_daemon(connection: Connection, settings: WorkerSettings, frame: ServiceSettings) -> None:
    """The `worker` command: with logs, endpoints and signals."""
    reuse_buffers()
    registry = new_registry()
    metrics = WorkerMetrics(registry)
    with running(frame, registry, PATIENCE_SECONDS) as service:
        run_worker(connection, settings, service, metrics)
    log.info("stopped")


def run_worker(
    connection: Connection, settings: WorkerSettings, service: Service, metrics: WorkerMetrics
) -> None:
    """Runs on any thread until `service.stopping` is set."""
    choice = settings.models
    with ExitStack() as stack:
        follower = None
        if choice.store and not choice.model:
            follower = stack.enter_context(Follower(choice.store))
        elif choice.store:
            Store.open(choice.store)
        model = follower.current if follower else resolve(choice.model or "lr", choice.store)
        shadow = Shadow(resolve(choice.shadow, choice.store)) if choice.shadow else None
        pipeline = Pipeline(model, settings.pipeline)
        worker = Worker(connection, settings, pipeline, service, metrics, follower, shadow)
        # A wrong password should not have to wait for the compiler.
        worker.check_access()
        log.info("preparing model %s; a first run also compiles the code", model.name)
        warm_up(pipeline)
        if shadow:
            pipeline.with_model(shadow.model).warm_up()
        # Numba leaves a great many objects behind, which each full collection would walk.
        gc.freeze()
        worker.run()


def warm_up(pipeline: Pipeline) -> None:
    """Compile or load every kernel now: once in the group, that pause would hold up the others."""
    pipeline.warm_up()
    Backlog([Fetched.index(b"", 0, 0, [])]).take()
    nothing = Column.nulls(1)
    list(encode(nothing, nothing, nothing, 1, 0, 1))
