"""Merged windows as JSON lines or CSV. They are summed on disk, so any number of them fits."""

import csv
import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import numpy as np

from stream_sentiment.columns import Floats
from stream_sentiment.console.spreadsheet import inert
from stream_sentiment.console.view import utc
from stream_sentiment.console.windows import (
    COUNT,
    HISTOGRAM,
    LABEL_COUNTS,
    SCORE_SUM,
    WIDTH,
    Window,
)
from stream_sentiment.errors import SettingsError
from stream_sentiment.model.table import LABELS
from stream_sentiment.pipeline.distribution import BINS
from stream_sentiment.terminal import printable

_SUMS = [f"sum{index}" for index in range(WIDTH)]
# SQL holds no two nulls equal, so "all posts" is told by `tagged`.
_KEY = "start, length, tagged, tag"
_CREATE = f"""
    CREATE TABLE windows ({_KEY}, changed, {", ".join(_SUMS)}, PRIMARY KEY ({_KEY})) WITHOUT ROWID;
    CREATE INDEX unwritten ON windows ({_KEY}) WHERE changed;
"""
_ADD = f"""
    INSERT INTO windows VALUES (?, ?, ?, ?, 1{", ?" * WIDTH}) ON CONFLICT ({_KEY})
    DO UPDATE SET changed = 1, {", ".join(f"{name} = {name} + excluded.{name}" for name in _SUMS)}
"""
_CHANGED = f"SELECT * FROM windows INDEXED BY unwritten WHERE changed ORDER BY {_KEY}"
_CSV_HEADER = (
    *("window_start", "window_ms", "tag", "count", *LABELS, "mean_score"),
    *(f"bin_{index}" for index in range(BINS)),
)

Merged = dict[str, Any]


class MergedWindows:
    def __init__(self, every_ms: int | None = None) -> None:
        self._every_ms = every_ms
        # A nameless database is a temporary file that SQLite removes.
        self._database = sqlite3.connect("")
        self._database.executescript(_CREATE)

    def close(self) -> None:
        self._database.close()

    def add(self, sums: dict[Window, Floats]) -> None:
        rows = ((*self._key(window), *totals.tolist()) for window, totals in sums.items())
        self._database.executemany(_ADD, rows)

    def changed(self) -> Iterator[Merged]:
        """The totals of each window that has grown since the last call, oldest first."""
        for start, length, tagged, tag, _, *sums in self._database.execute(_CHANGED):
            totals = np.array(sums)
            counts = totals.astype(np.int64)
            yield {
                "window_start": start,
                "window_ms": length,
                "tag": tag if tagged else None,
                "count": int(counts[COUNT]),
                "labels": dict(zip(LABELS, counts[LABEL_COUNTS].tolist(), strict=True)),
                "score_sum": round(sums[SCORE_SUM], 6),
                "mean_score": round(sums[SCORE_SUM] / sums[COUNT], 6),
                "histogram": counts[HISTOGRAM].tolist(),
            }
        self._database.execute("UPDATE windows SET changed = 0 WHERE changed")
        self._database.commit()

    def _key(self, window: Window) -> tuple[int, int, bool, str]:
        start, length, tag = window
        if self._every_ms:
            if self._every_ms % length:
                raise SettingsError(
                    f"--every must be a multiple of the workers' window, {length / 1000:g}s"
                )
            start, length = start - start % self._every_ms, self._every_ms
        return start, length, tag is not None, tag or ""


def write_json(windows: Iterable[Merged], output: TextIO) -> None:
    for window in windows:
        output.write(json.dumps(window, separators=(",", ":")) + "\n")


def write_csv_header(output: TextIO) -> None:
    csv.writer(output, lineterminator="\n").writerow(_CSV_HEADER)


def write_csv(windows: Iterable[Merged], output: TextIO) -> None:
    csv.writer(output, lineterminator="\n").writerows(
        (
            utc(window["window_start"]).isoformat().replace("+00:00", "Z"),
            window["window_ms"],
            inert(printable(window["tag"] or "")),
            window["count"],
            *window["labels"].values(),
            window["mean_score"],
            *window["histogram"],
        )
        for window in windows
    )
