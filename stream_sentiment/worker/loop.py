"""Poll, process, publish, commit; and start over when Kafka fails."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress

from stream_sentiment.broker.backlog import Step
from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.failures import TemporaryError
from stream_sentiment.broker.group import GroupReader
from stream_sentiment.model.follow import Follower
from stream_sentiment.pipeline.process import Pipeline
from stream_sentiment.service.health import Service
from stream_sentiment.service.metrics import WorkerMetrics
from stream_sentiment.worker.accounting import Accounts
from stream_sentiment.worker.batch import Batch, BatchBuilder
from stream_sentiment.worker.commit_size import CommitSize
from stream_sentiment.worker.session import Session, Sessions
from stream_sentiment.worker.settings import WorkerSettings
from stream_sentiment.worker.shadow import Shadow

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
# Under a backlog one commit takes several fetches, up to these bounds and `CommitSize`.
COMMIT_SECONDS = 0.25
COMMIT_BYTES = 24 << 20
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 2.0
REPEAT_WARNING_SECONDS = 60


class Worker:
    def __init__(
        self,
        connection: Connection,
        settings: WorkerSettings,
        pipeline: Pipeline,
        service: Service,
        metrics: WorkerMetrics,
        follower: Follower | None = None,
        shadow: Shadow | None = None,
    ) -> None:
        self._sessions = Sessions(connection, settings)
        self._builder = BatchBuilder(settings)
        self._accounts = Accounts(metrics, settings, pipeline.model, shadow)
        self._interval = settings.interval
        self._pipeline = pipeline
        self._follower = follower
        self._service = service
        self._metrics = metrics
        self._size = CommitSize()
        self._began = 0.0
        self._pause = FIRST_PAUSE
        # After a failure, having joined the group again does not yet show that the work gets done.
        self._failing = False

    def check_access(self) -> None:
        """Raises `BrokerError` if the cluster refuses us. One that is away is left to `run`."""
        with suppress(TemporaryError):
            self._sessions.prepare()

    def run(self) -> None:
        """Until the service is stopping. Raises `BrokerError` for what waiting cannot mend."""
        warning, warned_at = "", 0.0
        while not self._service.stopping.is_set():
            try:
                with self._sessions.open() as session:
                    self._serve(session)
            except TemporaryError as error:
                if str(error) != warning or time.monotonic() > warned_at + REPEAT_WARNING_SECONDS:
                    warning, warned_at = str(error), time.monotonic()
                    log.warning("%s; waiting to try again", error)
                self._metrics.reconnects.inc()
                self._report(ready=False)
                self._service.stopping.wait(self._pause)
                self._pause = min(2 * self._pause, LONGEST_PAUSE)

    def _serve(self, session: Session) -> None:
        while not self._service.stopping.is_set():
            joined = session.reader.joined()
            self._report(ready=joined and not self._failing, reader=session.reader)
            if not joined:
                continue
            batches: list[Batch] = []
            try:
                for step in self._poll(session.reader):
                    batches.append(self._process(step, session))
                    session.publish(batches[-1])
                if batches:
                    session.commit()
            except TemporaryError:
                if batches:
                    self._metrics.commit_failures.inc()
                    self._size.failed(sum(len(batch.step.records) for batch in batches))
                self._failing = True
                raise
            if self._failing and (batches or session.reader.caught_up):
                self._failing = False
            if batches:
                seconds = time.monotonic() - self._began
                self._accounts.committed(batches, seconds)
                self._size.succeeded(seconds)
                self._pause = FIRST_PAUSE

    def _poll(self, reader: GroupReader) -> Iterator[Step]:
        """The steps of one commit: whatever has come, or a bounded part of a backlog."""
        if not reader.behind:
            time.sleep(max(self._began + self._interval - time.monotonic(), 0))
        size, room = 0, self._size.records
        step = reader.next(POLL_SECONDS, room)
        if step.positions:
            self._began = time.monotonic()
        while step.positions:
            yield step
            size, room = size + step.size, room - len(step.records)
            late = time.monotonic() - self._began > COMMIT_SECONDS
            if late or size >= COMMIT_BYTES or not room or not reader.behind:
                return
            step = reader.next(self._interval, room)

    def _process(self, step: Step, session: Session) -> Batch:
        return self._builder.build(self._pipeline, step, session.writer.size_limit)

    def _report(self, ready: bool, reader: GroupReader | None = None) -> None:
        """Between commits: tell how things stand, and take up a newly promoted model."""
        self._service.beat()
        self._service.set_ready(ready)
        self._metrics.ready.set(ready)
        self._metrics.last_loop.set_to_current_time()
        self._accounts.lagging(reader.lag() if reader else {})
        if self._follower:
            self._accounts.following(self._follower)
            if (model := self._follower.current) is not self._pipeline.model:
                self._pipeline = self._pipeline.with_model(model)
                self._accounts.serving(model)
                log.info("serving model %s", model.name)
