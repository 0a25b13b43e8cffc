"""Keep the store's promoted model at hand, so that a worker swaps it in between two batches."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Self

import numpy as np

from stream_sentiment.columns import Column
from stream_sentiment.errors import ModelError
from stream_sentiment.model.store import Store
from stream_sentiment.model.table import Model

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0
# With no change in the store, a version that failed to load is fetched again only this often.
RETRY_POLLS = 5
# A store that was replaced by another can show the same revision.
REREAD_SECONDS = 60.0
_PROBE = Column.of_texts(["What a lovely day :)", "This is not good at all", ""])


class Follower:
    """Reading `current`, `reloads`, `failures` and `healthy` never blocks.

    Making one loads the promoted model, or raises `ModelError`. From then on no failure is
    raised: the last good model stays. `check` may refuse a model by raising.
    """

    def __init__(
        self,
        store_url: str,
        check: Callable[[Model], object] = lambda model: None,
        poll_seconds: float = POLL_SECONDS,
    ) -> None:
        self.reloads = 0
        self.failures = 0
        self.healthy = True
        self._check = check
        self._poll_seconds = poll_seconds
        self._store = Store(store_url)
        self._revision = self._store.revision()
        index = self._store.index()
        self._promoted = index.promoted
        self.current = self._checked(self._store.load(index.promoted, index))
        self._read_again_at = time.monotonic() + REREAD_SECONDS
        self._trouble = ""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="model-follower", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        # A request to a store that hangs must not hold up the shutdown.
        self._thread.join(timeout=1)

    def poll(self) -> None:
        """Look at the store once."""
        try:
            revision = self._store.revision()
            if revision == self._revision and time.monotonic() < self._read_again_at:
                return
            self._revision = revision
            self._catch_up()
        except Exception as error:  # Whatever it is, the old model can go on serving.
            self.failures += 1
            self.healthy = False
            self._read_again_at = time.monotonic() + RETRY_POLLS * self._poll_seconds
            if str(error) != self._trouble:
                self._trouble = str(error)
                log.error("still serving %s: %s", self.current.name, error)
        else:
            if not self.healthy:
                log.info("the model store is usable again")
            self.healthy, self._trouble = True, ""
            self._read_again_at = time.monotonic() + REREAD_SECONDS

    def _follow(self) -> None:
        while not self._stopping.wait(self._poll_seconds):
            self.poll()

    def _catch_up(self) -> None:
        index = self._store.index()
        if index.promoted == self._promoted:
            return
        model = self._checked(self._store.load(index.promoted, index))
        self._promoted = index.promoted
        if model.name != self.current.name:
            log.info("loaded %s to replace %s", model.name, self.current.name)
            self.current = model
            self.reloads += 1

    def _checked(self, model: Model) -> Model:
        """Scoring here also compiles whatever this kind of model needs, off the worker's loop."""
        if not np.isfinite(model.score(_PROBE).probabilities).all():
            raise ModelError(f"{model.name} gives scores that are not numbers")
        self._check(model)
        return model
