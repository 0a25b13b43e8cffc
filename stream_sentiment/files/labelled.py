"""Labelled posts, from any source."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stream_sentiment.columns import Ints
from stream_sentiment.errors import InputError
from stream_sentiment.files.labels import MISSING, SKIP, WORDS, meanings
from stream_sentiment.files.left_out import LeftOut
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.records import Record, json_records, table_records
from stream_sentiment.files.rows import Table
from stream_sentiment.files.sources import open_source
from stream_sentiment.model.table import LABELS

SKIPPED = "with a label mapped to skip"


@dataclass(frozen=True, slots=True)
class Labelled:
    """`labels` index negative, neutral, positive. Show `notes`: they say what was left out."""

    texts: list[str]
    labels: Ints
    ids: list[str | None]
    samples: list[str | None]
    notes: list[str]
    left_out: Mapping[str, int]  # unusable rows, by reason


def read_labelled(sources: Sequence[str], options: FileOptions | None = None) -> Labelled:
    """All the sources' posts, in order. Raises InputError if one of them has none."""
    options = replace(options or FileOptions(), labelled=True)
    missing = MISSING - options.label_map.keys()
    kept: list[Record] = []
    meaning: dict[str, int] = {}
    notes: list[str] = []
    unusable: Counter[str] = Counter()
    for name in sources:
        with open_source(name, options) as source:
            left_out = LeftOut(source.name)
            if isinstance(source, Table):
                notes += source.notes
                records = table_records(source, options, left_out)
            else:
                records = json_records(source, options, left_out)
        records = _complete(records, missing, left_out)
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


def _complete(records: list[Record], missing: Collection[str], left_out: LeftOut) -> list[Record]:
    complete = []
    for record in records:
        if not record.text.strip():
            left_out.add("without a text", [record.line])
        elif record.label in missing:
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
