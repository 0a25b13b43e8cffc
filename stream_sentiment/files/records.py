"""The text, label, id and sample of each record of a source, still as they were written."""

import json
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import groupby, islice, repeat
from typing import Any

import msgspec
import numpy as np

from stream_sentiment.columns import Column
from stream_sentiment.errors import InputError
from stream_sentiment.feeds.fates import POST
from stream_sentiment.feeds.parsing import without_half_pairs
from stream_sentiment.feeds.paths import FieldPaths, Path, index_of, split
from stream_sentiment.feeds.reader import FeedReader
from stream_sentiment.files.decoding import ENCODING_HINT
from stream_sentiment.files.labels import spelling
from stream_sentiment.files.left_out import LeftOut
from stream_sentiment.files.names import ID, LABEL, SAMPLE, TEXT, TOTALS, Role, folded
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.rows import Lines, MessageFile, Table, strings
from stream_sentiment.files.wording import listed

NO_OBJECT = "with no valid JSON object"

Message = dict[str, Any]


class Record(msgspec.Struct, gc=False):
    """What is missing is empty."""

    line: int
    text: str
    label: str
    id: str
    sample: str


def table_records(table: Table, options: FileOptions, left_out: LeftOut) -> list[Record]:
    text = TEXT.require(table.header, options.text_field, table.name)
    label = LABEL.require(table.header, options.label_field, table.name)
    optional = (ID.optional(table.header, options.id_field, table.name), SAMPLE.find(table.header))
    spelled = cache(spelling)
    records: list[Record] = []
    for batch in table.batches:
        rows = left_out.fitting(batch, table.header)
        ids, samples = (repeat("") if at is None else rows.strings(at) for at in optional)
        labels = map(spelled, rows.strings(label))
        records += map(Record, rows.lines.tolist(), rows.strings(text), labels, ids, samples)
    if records and folded(records[-1].text) in TOTALS:
        left_out.add("of totals", [records.pop().line])
    # Files that were joined with `cat` have a header each.
    heading = table.header[text], spelled(table.header[label])
    repeats = [record.line for record in records if (record.text, record.label) == heading]
    left_out.add("like the header", repeats)
    return [r for r in records if (r.text, r.label) != heading] if repeats else records


def json_records(file: MessageFile, options: FileOptions, left_out: LeftOut) -> list[Record]:
    named = {
        TEXT: options.text_field,
        LABEL: options.label_field,
        ID: options.id_field,
        SAMPLE: None,
    }
    seen: dict[str, None] = {}

    @lru_cache(maxsize=256)
    def paths_in(keys: tuple[str, ...]) -> list[Path]:
        seen.update(dict.fromkeys(keys))
        return [_path(role, keys, name) for role, name in named.items()]

    spelled = cache(spelling)
    records: list[Record] = []
    for batch in file.batches:
        messages, first = _objects(batch, file.name), len(records)
        objects = [row for row, message in enumerate(messages) if message is not None]
        left_out.add(NO_OBJECT, batch.lines[[m is None for m in messages]].tolist())
        lines, from_a_feed = iter(batch.lines[objects].tolist()), False
        for keys, run in groupby((m for m in messages if m is not None), tuple):
            alike = list(run)
            texts, labels, ids, samples = (_scalars(alike, path) for path in paths_in(keys))
            numbers = islice(lines, len(alike))
            records += map(Record, numbers, texts, map(spelled, labels), ids, samples)
            from_a_feed |= "id_str" in keys or dict in map(type, alike[0].values())
        if from_a_feed and not options.text_field:
            _read_as_a_worker(records[first:], batch.values.take(np.array(objects)), options)
    for role, field in ((TEXT, "text"), (LABEL, "label")):
        if seen and not any(getattr(record, field) for record in records):
            if len(records) == 1 and (nested := _nested_records(messages)):
                raise InputError(
                    f"{file.name} has its records inside {listed(nested[:1])}. Take them out "
                    "first, as jq '.NAME' does"
                )
            raise role.missing(list(seen), named[role], file.name)
    return records


def _nested_records(messages: list[Message | None]) -> list[str]:
    """The fields that hold a list of objects."""
    fields = (field for message in messages for field in (message or {}).items())
    return [name for name, value in fields if isinstance(value, list) and dict in map(type, value)]


def _read_as_a_worker(records: list[Record], values: Column, options: FileOptions) -> None:
    """A model should learn from the text that it will be given: a retweet's in full, say."""
    posts = FeedReader(FieldPaths(id=options.id_field)).read(values)
    found = zip(
        records, posts.fates.tolist(), strings(posts.texts), strings(posts.ids), strict=True
    )
    for record, fate, text, post_id in found:
        if fate == POST:
            record.text, record.id = text, post_id or record.id


def _objects(batch: Lines, source: str) -> list[Message | None]:
    """None for a line that is no JSON object."""
    values, decode = batch.values.to_list(), msgspec.json.Decoder(dict).decode
    messages: list[Message | None] = []
    for line, value in zip(batch.lines.tolist(), values, strict=True):
        try:
            messages.append(decode(value or b""))
        except (ValueError, RecursionError):
            messages.append(_lenient(value or b"", f"{source}, line {line},"))
    return messages


def _lenient(value: bytes, where: str) -> Message | None:
    """Python's own `json` writes NaN and half surrogate pairs, so files have them."""
    try:
        text = without_half_pairs(value).decode().rstrip(", ")
        message = json.loads(text, parse_constant=lambda _: None)
    except UnicodeDecodeError:
        raise InputError(f"{where} is not UTF-8. {ENCODING_HINT}") from None
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None


def _path(role: Role, keys: Sequence[str], named: str | None) -> Path:
    position = role.find(keys, named)
    if position is not None:
        return (keys[position],)
    return split(named) if named else ()


def _scalars(messages: list[Message], path: Path) -> Iterable[str]:
    """As text. Empty where a message has no string, number or boolean at `path`."""
    if not path:
        return repeat("")
    values = [message.get(path[0]) for message in messages]
    for step in path[1:]:
        values = [_inside(value, step) for value in values]
    return [v if type(v) is str else str(v) if isinstance(v, int | float) else "" for v in values]


def _inside(value: Any, step: str) -> Any:
    if isinstance(value, list) and (index := index_of(step)) is not None:
        return value[index] if index < len(value) else None
    return value.get(step) if isinstance(value, dict) else None
