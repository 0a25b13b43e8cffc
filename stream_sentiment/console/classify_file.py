"""Running the pipeline over files, a batch at a time."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from stream_sentiment.columns import Column, Ints
from stream_sentiment.errors import InputError
from stream_sentiment.feeds import fates, framing
from stream_sentiment.feeds.paths import FieldPaths
from stream_sentiment.feeds.times import UNKNOWN
from stream_sentiment.files.json_fields import with_usual_fields
from stream_sentiment.files.names import TOTALS, folded
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.posts import PostColumns
from stream_sentiment.files.rows import MessageFile, Rows, Source, Table
from stream_sentiment.files.sources import open_source
from stream_sentiment.files.wording import counted, listed
from stream_sentiment.model.table import Model
from stream_sentiment.pipeline.lines import json_lines
from stream_sentiment.pipeline.messages import Messages
from stream_sentiment.pipeline.outcomes import Outcomes
from stream_sentiment.pipeline.process import Pipeline
from stream_sentiment.pipeline.settings import PipelineSettings

TOO_WIDE = "too_many_cells"
TOO_WIDE_DETAIL = "the row has more cells than the header; is a separator in its text unquoted?"
TOO_WIDE_ERROR = f"{TOO_WIDE}: {TOO_WIDE_DETAIL}"


@dataclass(frozen=True, slots=True)
class Classified:
    """A batch of records."""

    outcomes: Outcomes
    texts: Column  # null where a message has none
    table: Table | None = None
    rows: Rows | None = None
    too_wide: Sequence[int] = ()

    @property
    def lines(self) -> bytes:
        """One line of JSON for each record, whatever became of it."""
        lines = json_lines(self.outcomes)
        return _as_errors(lines, self.too_wide) if self.too_wide else lines


class Run:
    """One model over any number of sources, with the count of what became of their records."""

    def __init__(
        self,
        model: Model,
        settings: PipelineSettings,
        options: FileOptions,
        note: Callable[[str], None],
    ) -> None:
        self._model, self._settings, self._options, self._note = model, settings, options, note
        self._records = self._untimed = 0
        self._skipped: Counter[str] = Counter()
        self._errors: Counter[str] = Counter()
        self._first_error = ""

    def over_texts(self, texts: Sequence[str]) -> Iterator[Classified]:
        rows = Rows.of_column(Column.of_texts(texts), np.arange(1, len(texts) + 1))
        yield from self._table(Table("--text", ["text"], iter([rows])), FileOptions(), "")
        self._finish()

    def over_files(self, names: Sequence[str]) -> Iterator[Classified]:
        """A record without an id gets its number, after its file's name if there are several."""
        for name in names:
            before = self._records
            with open_source(name, self._options) as source:
                yield from self._source(source, f"{name}:" if len(names) > 1 else "")
            if self._records == before:
                raise InputError(f"{source.name} is empty: it has no posts")
        self._finish()

    def _finish(self) -> None:
        """Say what was not scored. If every record was broken, the run has failed."""
        if self._errors.total() == self._records:
            raise InputError(f"no record could be read; {self._first_error}")
        for what, counts in (("skipped", self._skipped), ("could not read", self._errors)):
            if counts.total():
                reasons = ", ".join(
                    f"{count:,} {reason}" for reason, count in counts.items() if count
                )
                first = f"; {self._first_error}" if counts is self._errors else ""
                total = counted(self._records, "record")
                self._note(f"{what} {counts.total():,} of {total} ({reasons}){first}")

        if self._untimed:
            self._note(
                f"gave the current time to {counted(self._untimed, 'record')} whose own is neither "
                "like 2024-01-31T09:30:00Z nor an epoch number"
            )

    def _source(self, source: Source, origin: str) -> Iterator[Classified]:
        if isinstance(source, Table):
            for note in source.notes:
                self._note(note)
            return self._table(source, self._options, origin)
        return self._messages(source, origin)

    def _messages(self, file: MessageFile, origin: str) -> Iterator[Classified]:
        pipeline, number, strays, first_stray = None, 1, 0, 0
        for batch in file.batches:
            if pipeline is None:
                fields = with_usual_fields(self._settings.fields, batch.values)
                pipeline = Pipeline(self._model, replace(self._settings, fields=fields))
            outcomes = pipeline.process(Messages.numbered(batch.values, _now(), number, origin))
            number += len(batch.values)
            self._count(outcomes, file.name, batch.lines)
            if file.is_json:
                plain = batch.lines[framing.frame(batch.values)[0] == framing.TEXT]
                strays, first_stray = strays + len(plain), first_stray or sum(plain[:1])
            yield Classified(outcomes, outcomes.all_texts)
        if strays:
            self._note(
                f"{file.name}: read {counted(strays, 'line')} without JSON as plain text "
                f"(first: line {first_stray})"
            )

    def _table(self, table: Table, options: FileOptions, origin: str) -> Iterator[Classified]:
        at = PostColumns.of(table, options)
        pipeline, number = Pipeline(self._model, replace(self._settings, fields=FieldPaths())), 1
        last = ""
        for rows in table.batches:
            (last,) = rows.take(slice(-1, None)).strings(at.text)
            # The cells of a row that is too wide may have shifted, so none of them is believed.
            too_wide = rows.widths > len(table.header)
            sound = replace(rows, widths=rows.widths * ~too_wide)
            texts = sound.column(at.text)
            ids, times, tags = (
                None if n is None else sound.column(n) for n in (at.id, at.time, at.tag)
            )
            messages = Messages.numbered(texts, _now(), number, origin)
            outcomes = pipeline.process_texts(messages, ids, times, tags)
            number += len(rows)
            self._count(outcomes, table.name, rows.lines)
            if times is not None:
                untimed = (outcomes.posts.times == UNKNOWN) & (times.sizes() > 0)
                self._untimed += int(np.count_nonzero(untimed))
            if wide := np.flatnonzero(too_wide).tolist():
                self._skipped[fates.SKIPPED[fates.EMPTY]] -= len(wide)
                self._error(TOO_WIDE, len(wide), table.name, rows.lines[wide[0]], TOO_WIDE_DETAIL)
            yield Classified(outcomes, texts, table, rows, wide)
        if len(table.header) > 1 and folded(last) in TOTALS:
            self._note(f"{table.name}: scored the last row as a post, though it looks like totals")

    def _count(self, outcomes: Outcomes, source: str, lines: Ints) -> None:
        self._records += len(lines)
        for reason, rows in outcomes.skipped.items():
            self._skipped[reason] += len(rows)
        for row, reason, detail in outcomes.dead:
            if (
                not self._first_error
                and outcomes.fields_seen
                and outcomes.fates[row] == fates.NO_TEXT
            ):
                detail += f" (it has {listed(sorted(outcomes.fields_seen))})"
            elif outcomes.fates[row] == fates.NOT_UTF8:
                detail += "; name the file's encoding with --encoding"
            self._error(reason, 1, source, lines[row], detail)

    def _error(self, reason: str, count: int, source: str, line: int, detail: str) -> None:
        self._errors[reason] += count
        self._first_error = self._first_error or f"{source}, line {line}: {detail}"


def _now() -> int:
    return time.time_ns() // 1_000_000


def _as_errors(lines: bytes, rows: Sequence[int]) -> bytes:
    split = lines.split(b"\n")
    for row in rows:
        post_id = msgspec.json.decode(split[row])["id"]
        split[row] = msgspec.json.encode({"id": post_id, "error": TOO_WIDE_ERROR})
    return b"\n".join(split)
