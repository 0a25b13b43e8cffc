"""A board, drawn for a terminal: one line a tag."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from stream_sentiment.columns import Floats
from stream_sentiment.console.board import OTHER_TAGS, Board, Steps
from stream_sentiment.console.windows import COUNT, HISTOGRAM, LABEL_COUNTS, SCORE_SUM, WIDTH
from stream_sentiment.terminal import printable

COLOURS = {"negative": "red", "neutral": "bright_black", "positive": "green"}
# A full block would touch the row above.
BARS = "▁▂▃▄▅▆▇"
# A mean closer to zero than this is drawn as neutral.
NEUTRAL_BAND = 0.05
# A steady mood should look steady, so a trend is never magnified beyond this range.
LEAST_TREND_RANGE = 0.2
WIDE = 110
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def draw(board: Board, width: int, max_rows: int | None = None) -> RenderableType:
    """All posts first, then the busiest tags. The board must not be empty."""
    totals = {tag: np.sum(list(steps.values()), axis=0) for tag, steps in board.tags.items()}
    order = sorted(totals, key=lambda tag: (tag is not None, -totals[tag][COUNT], tag))
    names = {tag: _name(tag) for tag in order[:max_rows]}

    wide = width >= WIDE
    name_width = min(max(name.cell_len for name in names.values()), width // 5)
    count_width = max(len(f"{totals[order[0]][COUNT]:,.0f}"), len("posts"))
    bins = 20 if wide else 10
    # Shares and the mean take 17 cells, and the gaps between columns two each.
    room = width - name_width - count_width - 17 - bins - (16 if wide else 14)
    columns = max(room // 2 if wide else room, 1)

    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column("tag", no_wrap=True, max_width=max(name_width, 3))
    for title in ("posts", "neg", "neu", "pos", "mean"):
        table.add_column(title, justify="right", no_wrap=True, min_width=4)
    for title in ("trend", *(["volume"] if wide else [])):
        table.add_column(title, no_wrap=True, width=columns)
    table.add_column("-1" + "score".center(bins - 3) + "1", no_wrap=True)
    for tag, name in names.items():
        series = _series(board, board.tags[tag], columns)
        table.add_row(
            name,
            *_figures(totals[tag]),
            _trend(series),
            *([_bars(series[:, COUNT], ["blue"] * len(series))] if wide else []),
            _histogram(totals[tag][HISTOGRAM].reshape(bins, -1).sum(axis=1)),
        )
    hidden = len(order) - len(names)
    more = f"; {hidden:,} more tags (--tag picks one)" if hidden else ""
    if OTHER_TAGS in totals:
        more += f"\nSome of a tag's posts may be under {OTHER_TAGS}; --tag or --csv counts them all"
    return Group(table, Text(_period(board) + more, "dim"))


def colour_of(score: float) -> str:
    if abs(score) < NEUTRAL_BAND:
        return COLOURS["neutral"]
    return COLOURS["positive" if score > 0 else "negative"]


def utc(time_ms: int) -> datetime:
    # Widened steps may begin before the first date that Python knows, or end after the last.
    time_ms = min(max(time_ms, -62_135_596_800_000), 253_402_300_799_000)
    return EPOCH + timedelta(milliseconds=time_ms)


def _name(tag: str | None) -> Text:
    return Text("all posts", "bold") if tag is None else Text(printable(tag))


def _figures(totals: Floats) -> list[Text]:
    count, mean = totals[COUNT], totals[SCORE_SUM] / totals[COUNT]
    shares = zip(totals[LABEL_COUNTS] / count, COLOURS.values(), strict=True)
    return [
        Text(f"{count:,.0f}"),
        *(Text(f"{share:.0%}", colour) for share, colour in shares),
        Text(f"{mean:+z.2f}", colour_of(mean)),
    ]


def _series(board: Board, steps: Steps, columns: int) -> Floats:
    """Totals over time, oldest first, on the one axis that all tags share."""
    first = min(board.starts)
    count = (max(board.starts) - first) // board.step_ms + 1
    # Whole steps to a column: uneven columns would draw waves in a steady volume.
    per_column = -(-count // columns)
    series = np.zeros((-(-count // per_column), WIDTH))
    for start, totals in steps.items():
        series[(start - first) // board.step_ms // per_column] += totals
    return series


def _trend(series: Floats) -> Text:
    counts = series[:, COUNT]
    means = series[:, SCORE_SUM] / np.maximum(counts, 1)
    low, high = means[counts > 0].min(), means[counts > 0].max()
    extent = max(high - low, LEAST_TREND_RANGE)
    heights = (means - (low + high) / 2) / extent + 0.5
    return _cells(heights, counts, map(colour_of, means))


def _histogram(counts: Floats) -> Text:
    middles = (np.arange(len(counts)) + 0.5) / len(counts) * 2 - 1
    return _bars(counts, [colour_of(0 if abs(middle) < 0.2 else middle) for middle in middles])


def _bars(counts: Floats, colours: Sequence[str]) -> Text:
    return _cells(counts / max(counts.max(), 1), counts, colours)


def _cells(heights: Floats, counts: Floats, colours: Iterable[str]) -> Text:
    """A bar of each height from 0 to 1, or a blank where there were no posts."""
    levels = np.clip(heights * len(BARS), 0, len(BARS) - 1).astype(int).tolist()
    cells = zip(levels, counts, colours, strict=True)
    return Text.assemble(*((BARS[level] if n else " ", colour) for level, n, colour in cells))


def _period(board: Board) -> str:
    first, last = utc(min(board.starts)), utc(max(board.starts) + board.step_ms)
    clock = "%H:%M" if board.step_ms % 60_000 == 0 else "%H:%M:%S"
    end = clock if first.date() == last.date() else f"%Y-%m-%d {clock}"
    return f"{first:%Y-%m-%d {clock}} to {last:{end}} UTC"
