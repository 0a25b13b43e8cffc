"""What runs behind the demo's screen, a thread each: the feed, the worker and the trainer."""

import queue
import threading
import time
from collections.abc import Callable

from stream_sentiment.broker.names import Topics
from stream_sentiment.columns import Column
from stream_sentiment.demo.posts import SLANG_EXAMPLES, Crowd, live_feed
from stream_sentiment.demo.stand_in import StandInBroker
from stream_sentiment.model.store import Store
from stream_sentiment.model.table import LABELS, Model
from stream_sentiment.pipeline.settings import PipelineSettings
from stream_sentiment.service.health import Service
from stream_sentiment.service.metrics import TrainerMetrics, WorkerMetrics, new_registry
from stream_sentiment.worker.job import PATIENCE_SECONDS, run_worker
from stream_sentiment.worker.settings import ModelChoice, WorkerSettings

TOPICS = Topics(
    input="tweets",
    output="sentiment",
    distributions="sentiment.distributions",
    dead_letters="sentiment.dead-letters",
    labels="sentiment.labels",
    group_id="stream-sentiment.sentiment",
)
POSTS_A_SECOND = 400
WINDOW_MS = 1000
LABELS_SENT = 600
# Long enough to see the bundled model at work first.
LABELS_AFTER_S = 4


class Jobs:
    """`news` tells what the trainer does. `check` raises what ended a job."""

    def __init__(self, broker: StandInBroker, store: str) -> None:
        self.service = Service(PATIENCE_SECONDS)
        self.news: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._broker = broker
        self._store_url = store
        self._store = Store.create(store)
        self._threads: list[threading.Thread] = []
        self._failures: list[Exception] = []

    def start(self, job: Callable[[], None]) -> None:
        def run() -> None:
            try:
                job()
            except Exception as error:
                self._failures.append(error)

        self._threads.append(threading.Thread(target=run, name=job.__name__, daemon=True))
        self._threads[-1].start()

    def check(self) -> None:
        if self._failures:
            raise self._failures[0]

    def stop(self, seconds: float) -> bool:
        """Whether all of them ended in time. One that is compiling cannot be interrupted."""
        self.service.stopping.set()
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return not any(thread.is_alive() for thread in self._threads)

    def feed(self) -> None:
        for messages in live_feed(POSTS_A_SECOND):
            if self.service.stopping.is_set():
                return
            self._broker.produce(TOPICS.input, messages)

    def work(self) -> None:
        settings = WorkerSettings(
            TOPICS,
            PipelineSettings(include_text=True, window_ms=WINDOW_MS),
            ModelChoice(store=self._store_url),
            exactly_once=False,
            batch_interval=0.05,
        )
        run_worker(self._broker.connection, settings, self.service, WorkerMetrics(new_registry()))

    def train(self) -> None:
        before = self._store.promoted()
        post = min(SLANG_EXAMPLES, key=lambda text: _chances(before, text)[SLANG_EXAMPLES[text]])
        self.news.put(f'The model misreads slang: "{post}" is {_opinion(before, post)}.')
        # Imported here, as SciPy would delay the first posts.
        from stream_sentiment.trainer.job import Trainer, TrainerSettings
        from stream_sentiment.trainer.sources import Sources

        sources = Sources(self._broker.connection, TOPICS.labels)
        trainer = Trainer(TrainerSettings(self._store_url, sources), TrainerMetrics(new_registry()))
        if self.service.stopping.wait(LABELS_AFTER_S):
            return
        crowd = Crowd()
        self._broker.produce(TOPICS.labels, map(crowd.label, range(LABELS_SENT)))
        self._broker.flush()
        self.news.put(
            f"{LABELS_SENT} labelled posts reach the labels topic; the trainer adapts the model."
        )
        trainer.refresh()
        verdict = self._store.index().history[-1]
        self.news.put(f"{verdict.action.capitalize()} {verdict.version}: {verdict.reason}.")
        if (after := self._store.promoted()).name != before.name:
            self.news.put(
                f"The worker swaps it in. To the new model, that post is {_opinion(after, post)}."
            )


def _chances(model: Model, text: str) -> dict[str, float]:
    (probabilities,) = model.score(Column.of_texts([text])).probabilities.tolist()
    return dict(zip(LABELS, probabilities, strict=True))


def _opinion(model: Model, text: str) -> str:
    chances = _chances(model, text)
    return max(chances, key=chances.__getitem__)
