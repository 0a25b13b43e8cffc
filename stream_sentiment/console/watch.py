"""`watch`: read the distribution topic into the live view, or into merged windows."""

import sys
import time
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.reading import TopicReader
from stream_sentiment.broker.records import Records
from stream_sentiment.console import export
from stream_sentiment.console.board import Board
from stream_sentiment.console.view import draw, utc
from stream_sentiment.console.windows import CLOCK_SKEW_MS, MINUTE_MS, Summer
from stream_sentiment.console.written import require_written
from stream_sentiment.terminal import printable

REDRAW_S = 0.5
# Without a terminal each drawing stays in the output, so there are fewer.
REPRINT_S = 10.0
PIPE_WIDTH = 120


@dataclass(frozen=True)
class Span:
    """The windows to show: all, those of the last `back_s` seconds, or those from `from_s`."""

    back_s: float | None = None
    from_s: float | None = None

    def start_ms(self, step_ms: int = MINUTE_MS) -> int | None:
        start_s = self.from_s if self.back_s is None else time.time() - self.back_s
        return None if start_s is None else int(start_s * 1000) // step_ms * step_ms


@dataclass(frozen=True)
class WatchSettings:
    topic: str
    span: Span = Span()
    tags: frozenset[str] = frozenset()
    follow: bool = False
    every_ms: int | None = None


class LiveView:
    """Takes records and draws their totals."""

    def __init__(self, settings: WatchSettings) -> None:
        self._settings = settings
        self._summer = Summer(settings.tags)
        self._board = Board()

    def add(self, records: Records) -> None:
        self._board.add(self._summer.sum(records, self._settings.span.start_ms()))

    def draw(self, width: int, max_rows: int | None = None) -> RenderableType:
        since_ms = self._settings.span.start_ms()
        if since_ms is not None:
            self._board.forget_before(since_ms)
        notes = [Text(note, "yellow") for note in self._summer.notes()]
        if self._board.tags:
            return Group(draw(self._board, width, max_rows), *notes)
        which = " with those tags" if self._settings.tags else ""
        when = "" if since_ms is None else f" since {utc(since_ms):%Y-%m-%d %H:%M} UTC"
        empty = f"No posts{which} in topic {printable(self._settings.topic)}{when}."
        return Group(Text(empty), *notes)


def output_console() -> Console:
    return Console(width=None if sys.stdout.isatty() else PIPE_WIDTH, highlight=False)


def show(connection: Connection, settings: WatchSettings) -> None:
    console, view = output_console(), LiveView(settings)
    with _reader(connection, settings, settings.span.start_ms()) as reader:
        with Console(stderr=True).status("Reading distributions"):
            for records in reader.to_end():
                view.add(records)
        if settings.follow and console.is_interactive:
            with Live(console=console, auto_refresh=False) as live:
                while True:
                    live.update(view.draw(console.width, max(console.height - 5, 1)), refresh=True)
                    _read_for(REDRAW_S, reader, view)
        console.print(view.draw(console.width))
        while settings.follow:
            _read_for(REPRINT_S, reader, view)
            console.print("", view.draw(console.width))


def _read_for(seconds: float, reader: TopicReader, view: LiveView) -> None:
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        view.add(reader.poll(left))


def write(connection: Connection, settings: WatchSettings, form: Literal["json", "csv"]) -> None:
    """Every window up to the topic's end; when following, each again whenever it grows."""
    since_ms = settings.span.start_ms(settings.every_ms or MINUTE_MS)
    summer = Summer(settings.tags)
    write_windows = export.write_json if form == "json" else export.write_csv
    with (
        closing(export.MergedWindows(settings.every_ms)) as merged,
        _reader(connection, settings, since_ms) as reader,
    ):
        for records in reader.to_end():
            merged.add(summer.sum(records, since_ms))
        if form == "csv":
            export.write_csv_header(sys.stdout)
        try:
            while True:
                write_windows(merged.changed(), sys.stdout)
                sys.stdout.flush()
                if not settings.follow:
                    return
                merged.add(summer.sum(reader.poll(REDRAW_S), since_ms))
        finally:
            for note in summer.notes():
                print(note, file=sys.stderr)


def _reader(connection: Connection, settings: WatchSettings, since_ms: int | None) -> TopicReader:
    require_written(connection, settings.topic, wait=settings.follow)
    written_ms = None if since_ms is None else max(since_ms - CLOCK_SKEW_MS, 0)
    return TopicReader(connection, settings.topic, since_ms=written_ms)
