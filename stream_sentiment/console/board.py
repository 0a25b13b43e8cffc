"""The totals behind the live view, in bounded memory."""

from stream_sentiment.columns import Floats
from stream_sentiment.console.windows import Window

MAX_STEPS = 240
MAX_TAGS = 500
OTHER_TAGS = "(other tags)"

Steps = dict[int, Floats]


class Board:
    """Totals per tag and step of time. A step is one window until there are too many of those."""

    def __init__(self) -> None:
        self.step_ms = 0
        self.tags: dict[str | None, Steps] = {}
        self.starts: set[int] = set()

    def add(self, sums: dict[Window, Floats]) -> None:
        for window, totals in sums.items():
            self.step_ms = self.step_ms or window.length_ms
            full = len(self.tags) >= MAX_TAGS and window.tag not in self.tags
            tag = OTHER_TAGS if full and window.tag is not None else window.tag
            self._add(tag, window.start_ms, totals)
            while len(self.starts) > MAX_STEPS:
                self._double_step()

    def forget_before(self, since_ms: int) -> None:
        old = {start for start in self.starts if start + self.step_ms <= since_ms}
        if not old:
            return
        self.starts -= old
        for tag, steps in list(self.tags.items()):
            for start in old:
                steps.pop(start, None)
            if not steps:
                del self.tags[tag]

    def _add(self, tag: str | None, time_ms: int, totals: Floats) -> None:
        start = time_ms - time_ms % self.step_ms
        steps = self.tags.setdefault(tag, {})
        steps[start] = steps.get(start, 0) + totals
        self.starts.add(start)

    def _double_step(self) -> None:
        finer, self.tags, self.starts = self.tags, {}, set()
        self.step_ms *= 2
        for tag, steps in finer.items():
            for start, totals in steps.items():
                self._add(tag, start, totals)
