"""Labelled posts, from any source."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from stream_sentiment.columns import Ints
from stream_sentiment.errors import InputError
from stream_sentiment.feeds.fates import POST
from stream_sentiment.feeds.paths import FieldPaths, index_of, split
from stream_sentiment.feeds.reader import FeedReader
from stream_sentiment.files.decoding import ENCODING_HINT
from stream_sentiment.files.labels import SKIP, WORDS, meanings, spelling
from stream_sentiment.files.left_out import LeftOut
from stream_sentiment.files.names import ID, LABEL, SAMPLE, TEXT, Role
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.rows import Lines, MessageFile, Table
from stream_sentiment.files.sources import open_source
from stream_sentiment.model.table import LABELS

SKIPPED = "with a label mapped to skip"

Message = dict[str, Any]
# Numbers stay as they were written, so long ids keep their digits.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode


@dataclass(frozen=True, slots=True)
class Labelled:
    """`labels` index negative, neutral, positive. Show `notes`: they say what was left out."""

    texts: list[str]
    labels: Ints
    ids: list[str | None]
    samples: list[str | None]
    notes: list[str]
    left_out: Mapping[str, int]  # unusable rows, by reason


class Record(NamedTuple):
    line: int
    text: str
    label: str
    id: str
    sample: str


def read_labelled(sources: Sequence[str], options: FileOptions | None = None) -> Labelled:
    """All the sources' posts, in order. Raises InputError if one of them has none."""
    options = options or FileOptions()
    kept: list[Record] = []
    meaning: dict[str, int] = {}
    notes: list[str] = []
    unusable: Counter[str] = Counter()
    for name in sources:
        with open_source(name, options) as source:
            left_out = LeftOut(source.name)
            if isinstance(source, Table):
                notes += source.notes
                records = _complete(_table_records(source, options, left_out), left_out)
            else:
                records = _complete(_json_records(source, options, left_out), left_out)
        unusable += left_out.counts
        own = meanings({record.label for record in records}, options.label_map, source.name)
        _agree(meaning, own, source.name)
        left_out.add(SKIPPED, [record.line for record in records if own[record.label] == SKIP])
        if set(own.values()) <= {SKIP}:
            causes = left_out.notes() or [f"{source.name} is empty"]
            raise InputError(f"{'; '.join(causes)}: there are no labelled posts")
        kept += [record for record in records if own[record.label] != SKIP]
        notes += [*_numbering_note(own, options, source.name), *left_out.notes()]
    return Labelled(
        texts=[record.text for record in kept],
        labels=np.array([meaning[record.label] for record in kept], np.int64),
        ids=[record.id or None for record in kept],
        samples=[record.sample.strip().casefold() or None for record in kept],
        notes=notes,
        left_out=unusable,
    )


def _complete(records: Iterator[Record], left_out: LeftOut) -> list[Record]:
    complete = []
    for record in records:
        if not record.text.strip():
            left_out.add("without a text", [record.line])
        elif not record.label:
            left_out.add("without a label", [record.line])
        else:
            complete.append(record)
    return complete


def _agree(meaning: dict[str, int], own: dict[str, int], source: str) -> None:
    """A file of 0/1 after one of 0/1/2 may be a part that happens to have no 2."""
    for spelled, label in own.items():
        if meaning.setdefault(spelled, label) != label:
            raise InputError(
                f"label {spelled} seems to mean {LABELS[label]} in {source} but "
                f"{LABELS[meaning[spelled]]} in an earlier file. Say which with --label-map"
            )


def _numbering_note(own: dict[str, int], options: FileOptions, source: str) -> Iterator[str]:
    inferred = sorted(own.keys() - WORDS.keys() - options.label_map.keys())
    if inferred:
        pairs = ", ".join(f"{spelled} as {LABELS[own[spelled]]}" for spelled in inferred)
        yield f"{source}: read label {pairs}"


def _table_records(table: Table, options: FileOptions, left_out: LeftOut) -> Iterator[Record]:
    text = TEXT.require(table.header, options.text_field, table.name)
    label = LABEL.require(table.header, options.label_field, table.name)
    optional = (ID.optional(table.header, options.id_field, table.name), SAMPLE.find(table.header))
    spelled = cache(spelling)
    for batch in table.batches:
        rows = left_out.fitting(batch, table.header)
        ids, samples = (repeat("") if at is None else rows.strings(at) for at in optional)
        labels = map(spelled, rows.strings(label))
        yield from map(Record, rows.lines.tolist(), rows.strings(text), labels, ids, samples)


def _json_records(file: MessageFile, options: FileOptions, left_out: LeftOut) -> Iterator[Record]:
    wanted = {
        TEXT: options.text_field,
        LABEL: options.label_field,
        ID: options.id_field,
        SAMPLE: None,
    }

    @lru_cache(maxsize=256)
    def paths_in(keys: tuple[str, ...]) -> list[list[str]]:
        return [_path(role, keys, named) for role, named in wanted.items()]

    spelled = cache(spelling)
    seen: dict[str, None] = {}
    has_text = has_label = False
    for batch in file.batches:
        posts = None
        for row, line, message in _json_objects(batch, file.name, left_out):
            text, label, post_id, sample = (_at(message, p) for p in paths_in(tuple(message)))
            if not options.text_field and _may_be_from_a_feed(message):
                posts = posts or FeedReader(FieldPaths(id=options.id_field)).read(batch.values)
                if posts.fates[row] == POST:
                    text = (posts.texts[row] or b"").decode()
                    post_id = (posts.ids[row] or b"").decode() or post_id
            if not (has_text and has_label):
                seen |= dict.fromkeys(message)
                has_text, has_label = has_text or bool(text), has_label or bool(label)
            yield Record(line, text, spelled(label), post_id, sample)
    for role, found in ((TEXT, has_text), (LABEL, has_label)):
        if seen and not found:
            raise role.missing(list(seen), wanted[role], file.name)


def _may_be_from_a_feed(message: Message) -> bool:
    """Then a model should learn from the text that a worker would find in it."""
    return "id_str" in message or dict in map(type, message.values())


def _json_objects(batch: Lines, name: str, left_out: LeftOut) -> Iterator[tuple[int, int, Message]]:
    """Each with its row and its line."""
    for row, (line, value) in enumerate(
        zip(batch.lines.tolist(), batch.values.to_list(), strict=True)
    ):
        try:
            message = _decode((value or b"").decode().rstrip(", "))
        except UnicodeDecodeError:
            raise InputError(f"{name}, line {line}, is not UTF-8. {ENCODING_HINT}") from None
        except (ValueError, RecursionError):
            message = None
        if isinstance(message, dict):
            yield row, line, message
        else:
            left_out.add("with no valid JSON object", [line])


def _path(role: Role, keys: Sequence[str], named: str | None) -> list[str]:
    position = role.find(keys, named)
    if position is not None:
        return [keys[position]]
    return list(split(named)) if named else []


def _at(value: Any, path: Sequence[str]) -> str:
    """The scalar at `path` as text, or nothing."""
    for step in path:
        if isinstance(value, list) and (index := index_of(step)) is not None:
            value = value[index] if index < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return str(value) if isinstance(value, str | bool) else ""
