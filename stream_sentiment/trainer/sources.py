"""Where labels come from, and the one set that they add up to."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.reading import TopicReader
from stream_sentiment.broker.topics import BROKER_DEFAULT, catalog
from stream_sentiment.files.labelled import read_labelled
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.wording import counted, listed
from stream_sentiment.model.store import Store
from stream_sentiment.trainer.ledger import FORMAT, Entry, Intake, Ledger, LedgerFiles
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.samples import CORRECTION, RANDOM, SAMPLES

log = logging.getLogger(__name__)

FILE_ROW = "file_row"


@dataclass(frozen=True, slots=True)
class Sources:
    """Without a `connection` the topic is not read, but what was read from it before counts."""

    connection: Connection | None = None
    topic: str = "sentiment.labels"
    files: tuple[str, ...] = ()
    file_options: FileOptions = field(default_factory=FileOptions)
    topic_sample: str = CORRECTION
    file_sample: str = RANDOM


@dataclass(frozen=True, slots=True)
class Labels:
    """The labels in force, in an order that does not depend on the order of their arrival."""

    data: Dataset
    samples: list[str]
    unmarked_corrections: int
    digest: str


class Collector:
    """Gathers labels, reading only what has changed. `count_broken` takes a reason and a count."""

    def __init__(
        self, sources: Sources, store: Store, count_broken: Callable[[str, int], None]
    ) -> None:
        self._sources = sources
        self._count_broken = count_broken
        self._ledgers = LedgerFiles(store)
        self._number: int | None = None
        self._ledger = Ledger(FORMAT)
        self._file_stamps: list[tuple[int, int, int]] | None = None
        self._from_files: dict[tuple[str, str], Entry] = {}
        self._merged: Labels | None = None

    def collect(self) -> Labels:
        self._read_files()
        while not self._read_topic():
            log.info("another trainer saved the labels first; going on from its copy")
        if self._merged is None:
            self._merged = self._merge()
        return self._merged

    def _read_topic(self) -> bool:
        if self._number != self._ledgers.latest():
            self._number, self._ledger = self._ledgers.read()
            self._merged = None
        connection, topic = self._sources.connection, self._sources.topic
        if connection is None:
            return True
        with catalog(connection) as topics:
            topics.ensure({topic: BROKER_DEFAULT})
            # A topic that was made anew has the old name and other offsets.
            identity = f"{topic}/{topics.identity(topic)}"

        # Until it is saved, the ledger in memory is no copy of any in the store.
        number, self._number = self._number or 0, None
        ledger, intake = self._ledger, Intake()
        start = ledger.positions.get(identity, {})
        with TopicReader(connection, topic, start) as reader:
            for records in reader.to_end():
                ledger.take(records, self._sources.file_options.label_map, intake)
            positions = {number: offset for number, offset in reader.positions.items() if offset}
        if positions != start:
            ledger.positions[identity] = positions
            self._merged = None
            if not self._ledgers.append(number, ledger):
                return False
            number += 1
            self._report(intake)
        self._number = number
        return True

    def _report(self, intake: Intake) -> None:
        topic = self._sources.topic
        labels = counted(intake.labels, "label")
        log.info("read %s and %s from %s", labels, counted(intake.withdrawals, "withdrawal"), topic)
        for reason, count in intake.broken.items():
            self._count_broken(reason, count)
            log.warning(
                "%s: left out %s (%s); the first is at partition:offset %s",
                *(topic, counted(count, "broken label"), reason, intake.first_broken[reason]),
            )

    def _read_files(self) -> None:
        paths = [Path(name) for name in self._sources.files]
        # Standard input, pipes and named corpora are read once.
        found = [path.stat() for path in paths if path.is_file()]
        stamps = [(stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in found]
        if stamps == self._file_stamps or not paths:
            return
        labelled = read_labelled(self._sources.files, self._sources.file_options)
        for note in labelled.notes:
            log.warning("%s", note)
        entries = {}
        unknown: Counter[str] = Counter()
        for post, text, label, sample in zip(
            labelled.ids, labelled.texts, labelled.labels.tolist(), labelled.samples, strict=True
        ):
            if sample is None or sample in SAMPLES:
                # Row numbers, and ids that a spreadsheet has rounded, are shared by other posts.
                sample = sample or self._sources.file_sample
                entries[post or "", text] = Entry(0, 0, text, label, sample)
            else:
                unknown[sample] += 1
        if unknown:
            log.warning(
                "left out %s whose sample is %s, and not one of %s",
                *(counted(unknown.total(), "row"), listed(list(unknown)), ", ".join(SAMPLES)),
            )
        self._count_broken(FILE_ROW, unknown.total() + sum(labelled.left_out.values()))
        replaced = len(labelled.texts) - unknown.total() - len(entries)
        log.info(
            "read %s from %s%s",
            counted(len(entries), "label"),
            counted(len(paths), "file"),
            f"; {replaced:,} more gave way to a later row for the same post" * (replaced > 0),
        )
        self._from_files, self._file_stamps, self._merged = entries, stamps, None

    def _merge(self) -> Labels:
        """The topic has the last word on a post that a file labels too."""
        on_topic = self._ledger.entries
        texts_on_topic = {entry.text for entry in on_topic.values()}
        entries = [
            entry
            for (post, text), entry in self._from_files.items()
            if (post or text) not in on_topic and (post or text not in texts_on_topic)
        ]
        entries += (entry for entry in on_topic.values() if entry.text is not None)
        entries.sort(key=lambda entry: (entry.text, entry.label, entry.sample or ""))
        texts = [entry.text or "" for entry in entries]
        labels = np.array([entry.label for entry in entries], np.int64)
        default = self._sources.topic_sample
        samples = [entry.sample or default for entry in entries]
        unmarked = sum(entry.sample is None for entry in entries) if default == CORRECTION else 0
        data = Dataset(texts, labels)
        digest = hashlib.sha256(labels.tobytes() + "".join(s[0] for s in samples).encode())
        for text in texts:
            digest.update(text.encode(errors="replace") + b"\xff")
        return Labels(data, samples, unmarked, digest.hexdigest())
