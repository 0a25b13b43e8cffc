"""Sending files, or any other batches of messages, to a topic."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec

from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.topics import ensure_topics
from stream_sentiment.broker.writing import TopicWriter
from stream_sentiment.columns import Column
from stream_sentiment.errors import InputError
from stream_sentiment.feeds.paths import FieldPaths
from stream_sentiment.files.json_fields import with_usual_fields
from stream_sentiment.files.labelled import Labelled
from stream_sentiment.files.left_out import LeftOut
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.posts import PostColumns
from stream_sentiment.files.rows import BATCH_ROWS, Lines, Table
from stream_sentiment.files.sources import open_source
from stream_sentiment.model.table import LABELS

# Leaves room for a batch's own header within Kafka's default limit.
LARGEST_MESSAGE = 1_048_000
# Records without a key go to one partition a send, so small sends spread a small file too.
RECORDS_A_SEND = 1000
SENDS_A_SECOND = 20

Batch = tuple[Column, Column]  # keys, values
Report = Callable[[str], None]


def send(connection: Connection, topic: str, batches: Iterable[Batch], rate: float | None) -> int:
    """Give the number of records, all of which Kafka has acknowledged. Creates a missing topic."""
    step = max(1, min(int(rate / SENDS_A_SECOND), RECORDS_A_SEND)) if rate else RECORDS_A_SEND
    ensure_topics(connection, [topic])
    sent, due = 0, time.monotonic()
    with TopicWriter(connection) as writer:
        try:
            for keys, values in batches:
                for start in range(0, len(values), step):
                    part = slice(start, start + step)
                    count = len(values.starts[part])
                    if rate:
                        time.sleep(max(due - time.monotonic(), 0))
                        # A pause in the input earns no burst after it.
                        due = max(due, time.monotonic() - 1 / SENDS_A_SECOND) + count / rate
                    writer.send(topic, keys.take(part), values.take(part))
                    sent += count
                writer.flush()
        except InputError as error:
            raise InputError(f"{error} ({sent:,} records were sent before this)") from None
    return sent


def post_batches(sources: Sequence[str], options: FileOptions, report: Report) -> Iterator[Batch]:
    """Lines of JSON go as they are. A table's rows become JSON that a worker reads unaided."""
    for name in sources:
        with open_source(name, options) as source:
            left_out = LeftOut(source.name)
            if isinstance(source, Table):
                notes, batches = list(source.notes), _table_messages(source, options, left_out)
            elif options.text_field or options.id_field or options.time_field or options.tag_field:
                notes = [f"{source.name} is JSON, sent as it is: only a worker reads its fields"]
                batches = source.batches
            else:
                notes, batches = [], source.batches
            is_empty = True
            for batch in batches:
                if (
                    is_empty
                    and not notes
                    and (field := with_usual_fields(FieldPaths(), batch.values).text)
                ):
                    notes.append(f"{source.name}: a worker needs --text-field {field!r} for it")
                is_empty = False
                fits = batch.values.sizes() <= LARGEST_MESSAGE
                left_out.add("too large for Kafka", batch.lines[~fits].tolist())
                yield Column.nulls(int(fits.sum())), batch.values.take(fits)
        if is_empty:
            raise InputError(f"{source.name} is empty: it has no posts")
        for note in notes + left_out.notes():
            report(note)


def _table_messages(table: Table, options: FileOptions, left_out: LeftOut) -> Iterator[Lines]:
    at = PostColumns.of(table, options)
    named = {"id": at.id, "text": at.text, "created_at": at.time, "tag": at.tag}
    fields = {name: position for name, position in named.items() if position is not None}
    for batch in table.batches:
        rows = left_out.fitting(batch, table.header)
        posts = (
            {name: cell for name, cell in zip(fields, cells, strict=True) if cell or name == "text"}
            for cells in zip(*map(rows.strings, fields.values()), strict=True)
        )
        yield Lines(Column.of([msgspec.json.encode(post) for post in posts]), rows.lines)


def label_batches(data: Labelled, unmarked: str) -> Iterator[Batch]:
    """Keyed by post, so that a later label for it stays behind an earlier one."""
    for start in range(0, len(data.texts), BATCH_ROWS):
        keys, values = [], []
        for row in range(start, min(start + BATCH_ROWS, len(data.texts))):
            text, post_id = data.texts[row], data.ids[row]
            label = {"text": text, "label": LABELS[data.labels[row]]}
            label["sample"] = data.samples[row] or unmarked
            values.append(msgspec.json.encode({"id": post_id, **label} if post_id else label))
            keys.append(post_id or hashlib.sha256(text.encode()).hexdigest()[:32])
        yield Column.of_texts(keys), Column.of(values)
