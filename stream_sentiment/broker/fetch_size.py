"""How many bytes to ask for in one round of fetches."""

from stream_sentiment.broker.backlog import STEP_BYTES

FEWEST_BYTES = 1 << 18
QUICK_SECONDS, SLOW_SECONDS = 1, 3


class FetchSize:
    """Large fetches cost less CPU, but over a slow link they would time out, again and again."""

    def __init__(self, now: float) -> None:
        self.bytes = FEWEST_BYTES
        self._arrived_at = now

    def observe(self, now: float, arrived: bool, full: bool) -> None:
        waited = now - self._arrived_at
        if waited > SLOW_SECONDS:
            self.bytes = FEWEST_BYTES
        elif full and waited < QUICK_SECONDS:
            self.bytes = min(2 * self.bytes, STEP_BYTES)
        if arrived:
            self._arrived_at = now
