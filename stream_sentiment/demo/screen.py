"""What the demo shows: the `watch` view, a sample of labelled posts and the trainer's news."""

import time
from collections import deque

import msgspec
from rich.console import Console, Group, RenderableType
from rich.text import Text

from stream_sentiment.broker.records import Records
from stream_sentiment.console.view import COLOURS
from stream_sentiment.console.watch import REPRINT_S, LiveView
from stream_sentiment.terminal import printable

# With the rest, this fits 24 lines.
RECENT_POSTS = 5


class Result(msgspec.Struct):
    label: str
    score: float
    model: str
    text: str


class Screen:
    """On a terminal, `draw` gives the whole picture. Elsewhere lines are printed as they come."""

    def __init__(self, console: Console, view: LiveView) -> None:
        self._console = console
        self._view = view
        self._posts: deque[Text] = deque(maxlen=RECENT_POSTS)
        self._news: list[Text] = []
        self._model = ""
        self._printed_at = time.monotonic()

    def add_results(self, records: Records) -> None:
        """Shows only the newest, or as many as fill the list: nobody reads hundreds a second."""
        newest = records.take(slice(-max(RECENT_POSTS - len(self._posts), 1), None))
        for value in newest.values.to_list():
            result = msgspec.json.decode(value or b"", type=Result)
            self._model = result.model
            verdict = f"{result.label:<8} {result.score:+z.2f}  ", COLOURS[result.label]
            line = Text.assemble(verdict, printable(result.text), no_wrap=True, overflow="ellipsis")
            self._posts.append(line)
            self._print(line)

    def add_news(self, news: str) -> None:
        self._news.append(Text(news, "cyan"))
        self._print(Text(f"trainer: {news}"))

    def draw(self) -> RenderableType:
        if not self._posts:
            return Text("Waiting for the first results.")
        return Group(
            self._view.draw(self._console.width),
            Text.assemble(("\nRecent posts", "bold"), (f"  labelled by {self._model}", "dim")),
            *self._posts,
            Text("\nTrainer", "bold"),
            *self._news,
        )

    def print_totals(self, *, final: bool = False) -> None:
        if final or time.monotonic() - self._printed_at > REPRINT_S:
            self._printed_at = time.monotonic()
            model = Text(f"Model in service: {self._model}\n")
            self._print(Group("", self._view.draw(self._console.width), model))

    def _print(self, what: RenderableType) -> None:
        if not self._console.is_interactive:
            self._console.print(what, soft_wrap=True)
