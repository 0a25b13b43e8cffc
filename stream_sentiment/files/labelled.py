"""Labelled posts, from any source."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from stream_sentiment.columns import Ints
from stream_sentiment.errors import InputError
from stream_sentiment.files.decoding import ENCODING_HINT
from stream_sentiment.files.labels import SKIP, WORDS, meanings, spelling
from stream_sentiment.files.names import ID, LABEL, SAMPLE, TEXT, Role
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.rows import MessageFile, Table
from stream_sentiment.files.sources import open_source
from stream_sentiment.files.wording import counted

LINES_NAMED = 5
LABEL_NAMES = ("negative", "neutral", "positive")


@dataclass(frozen=True, slots=True)
class Labelled:
    """`labels` index negative, neutral, positive. Show `notes`: they say what was left out."""

    texts: list[str]
    labels: Ints
    ids: list[str | None]
    samples: list[str | None]
    notes: list[str]


class Record(NamedTuple):
    line: int
    text: str
    label: str
    id: str
    sample: str


@dataclass(slots=True)
class LeftOut:
    """The lines of one source that were not used, by reason."""

    lines: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def notes(self, source: str) -> Iterator[str]:
        for reason, lines in self.lines.items():
            where = ", ".join(map(str, lines[:LINES_NAMED])) + ", ..." * (len(lines) > LINES_NAMED)
            yield f"{source}: left out {counted(len(lines), 'row')} {reason} (line {where})"


def read_labelled(sources: Sequence[str], options: FileOptions | None = None) -> Labelled:
    """All the sources' posts, in order. Raises InputError if one of them has none."""
    options = options or FileOptions()
    kept: list[Record] = []
    meaning: dict[str, int] = {}
    notes: list[str] = []
    for name in sources:
        left_out = LeftOut()
        with open_source(name, options) as source:
            if isinstance(source, Table):
                notes += source.notes
                records = _complete(_table_records(source, options, left_out), left_out)
            else:
                records = _complete(_json_records(source, options, left_out), left_out)
        own = meanings({record.label for record in records}, options.label_map, source.name)
        _agree(meaning, own, source.name)
        for record in records:
            if own[record.label] == SKIP:
                left_out.lines["with a label mapped to skip"].append(record.line)
            else:
                kept.append(record)
        if set(own.values()) <= {SKIP}:
            problem = f"{source.name} is empty: it has no labelled posts"
            raise InputError("; ".join(left_out.notes(source.name)) + _none_left(left_out, problem))
        notes += _numbering_note(own, options, source.name)
        notes += left_out.notes(source.name)
    return Labelled(
        texts=[record.text for record in kept],
        labels=np.array([meaning[record.label] for record in kept], np.int64),
        ids=[record.id or None for record in kept],
        samples=[record.sample.strip().casefold() or None for record in kept],
        notes=notes,
    )


def _none_left(left_out: LeftOut, problem: str) -> str:
    return "; no labelled posts are left" if left_out.lines else problem


def _complete(records: Iterator[Record], left_out: LeftOut) -> list[Record]:
    complete = []
    for record in records:
        if not record.text.strip():
            left_out.lines["without a text"].append(record.line)
        elif not record.label:
            left_out.lines["without a label"].append(record.line)
        else:
            complete.append(record)
    return complete


def _agree(meaning: dict[str, int], own: dict[str, int], source: str) -> None:
    """A file of 0/1 after one of 0/1/2 may be a part that happens to have no 2."""
    for spelled, label in own.items():
        if meaning.setdefault(spelled, label) != label:
            raise InputError(
                f"label {spelled} seems to mean {LABEL_NAMES[label]} in {source} but "
                f"{LABEL_NAMES[meaning[spelled]]} in an earlier file. Say which with --label-map"
            )


def _numbering_note(own: dict[str, int], options: FileOptions, source: str) -> Iterator[str]:
    inferred = sorted(own.keys() - WORDS.keys() - options.label_map.keys())
    if inferred:
        pairs = ", ".join(f"{spelled} as {LABEL_NAMES[own[spelled]]}" for spelled in inferred)
        yield f"{source}: read label {pairs}"


def _table_records(table: Table, options: FileOptions, left_out: LeftOut) -> Iterator[Record]:
    text = TEXT.require(table.header, options.text_field, table.name)
    label = LABEL.require(table.header, options.label_field, table.name)
    optional = (ID.optional(table.header, options.id_field, table.name), SAMPLE.find(table.header))
    spelled = cache(spelling)
    for batch in table.batches:
        too_wide = batch.widths > len(table.header)
        if too_wide.any():
            left_out.lines["with more cells than the header"] += batch.lines[too_wide].tolist()
        rows = batch.take(~too_wide)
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
    for line, message in _json_objects(file, left_out):
        text, label, post_id, sample = (_at(message, path) for path in paths_in(tuple(message)))
        if not (has_text and has_label):
            seen |= dict.fromkeys(message)
            has_text, has_label = has_text or bool(text), has_label or bool(label)
        yield Record(line, text, spelled(label), post_id, sample)
    for role, found in ((TEXT, has_text), (LABEL, has_label)):
        if seen and not found:
            raise role.missing(list(seen), wanted[role], file.name)


def _json_objects(file: MessageFile, left_out: LeftOut) -> Iterator[tuple[int, dict[str, Any]]]:
    # Numbers stay as they were written, so long ids keep their digits.
    decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode
    for batch in file.batches:
        for line, value in zip(batch.lines.tolist(), batch.values.to_list(), strict=True):
            try:
                message = decode((value or b"").decode().rstrip(", "))
            except UnicodeDecodeError:
                problem = f"{file.name}, line {line}, is not UTF-8. {ENCODING_HINT}"
                raise InputError(problem) from None
            except (ValueError, RecursionError):
                message = None
            if isinstance(message, dict):
                yield line, message
            else:
                left_out.lines["with neither a JSON object nor a label column"].append(line)


def _path(role: Role, keys: Sequence[str], named: str | None) -> list[str]:
    position = role.find(keys, named)
    if position is not None:
        return [keys[position]]
    return named.split(".") if named else []


def _at(value: Any, path: Sequence[str]) -> str:
    """The scalar at `path` as text, or nothing."""
    for step in path:
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return str(value) if isinstance(value, str | bool) else ""
