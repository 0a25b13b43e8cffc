"""Dead letters as they are read back, and the ledger of those that were replayed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import msgspec

from stream_sentiment.broker import dead_letters
from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.dead_letters import Original
from stream_sentiment.broker.reading import TopicReader
from stream_sentiment.broker.records import Records
from stream_sentiment.broker.topics import catalog
from stream_sentiment.columns import Column
from stream_sentiment.errors import BrokerError

# `cut` letters lack part of their record, and `foreign` ones were not written by a worker.
State = Literal["waiting", "replayed", "cut", "foreign"]


@dataclass(frozen=True, slots=True)
class DeadLetter:
    partition: int
    offset: int
    written_ms: int
    original: Original
    notes: dict[str, str]

    def note(self, header: str) -> str:
        return self.notes.get(header, "")

    @property
    def reason(self) -> str:
        return self.note(dead_letters.REASON)


def read_letters(reader: TopicReader, reasons: frozenset[str]) -> Iterator[list[DeadLetter]]:
    """In batches, up to the topic's present end. With no reasons given, all of them."""
    for records in reader.to_end():
        letters = (_letter(records, row) for row in range(len(records)))
        yield [letter for letter in letters if not reasons or letter.reason in reasons]


def _letter(records: Records, row: int) -> DeadLetter:
    headers = records.header_pairs(row)
    # The record's own headers may have the same names as ours, which come last.
    marks = [at for at, (name, _) in enumerate(headers) if name == dead_letters.REASON]
    ours = marks[-1] if marks else len(headers)
    return DeadLetter(
        int(records.partitions[row]),
        int(records.offsets[row]),
        int(records.timestamps[row]),
        Original(records.keys[row], records.values[row], headers[:ours]),
        {name: (value or b"").decode(errors="replace") for name, value in headers[ours:]},
    )


class Mark(msgspec.Struct, frozen=True):
    """How far the letters of one reason in one partition have been replayed."""

    version: Literal[1]
    next_offset: int
    # Offsets start again when a topic is deleted and made anew. Time does not.
    written_ms: int


class Ledger:
    """Kept in a compacted topic, because Kafka forgets an idle group's offsets after a week."""

    def __init__(self, connection: Connection, dead_letter_topic: str) -> None:
        self.topic = self.topic_for(dead_letter_topic)
        self._marks: dict[bytes | None, Mark] = {}
        with catalog(connection) as topics:
            if not topics.partitions(self.topic):
                return
        with TopicReader(connection, self.topic) as reader:
            for records in reader.to_end():
                self._load(records)

    @staticmethod
    def topic_for(dead_letter_topic: str) -> str:
        return f"{dead_letter_topic}.replayed"

    def state(self, letter: DeadLetter) -> State:
        if not letter.note(dead_letters.TOPIC):
            return "foreign"
        if letter.notes.keys() & {dead_letters.TRUNCATED, dead_letters.LAST_OFFSET}:
            return "cut"
        mark = self._marks.get(_key(letter))
        if mark and letter.offset < mark.next_offset and letter.written_ms <= mark.written_ms:
            return "replayed"
        return "waiting"

    def advance(self, letters: list[DeadLetter]) -> tuple[Column, Column]:
        """Move the marks past these letters. Returns the keys and values that record it."""
        moved: dict[bytes, Mark] = {}
        for letter in letters:
            key = _key(letter)
            before = self._marks[key].written_ms if key in self._marks else 0
            self._marks[key] = moved[key] = Mark(
                1, letter.offset + 1, max(before, letter.written_ms)
            )
        return Column.of(list(moved)), Column.of(list(map(msgspec.json.encode, moved.values())))

    def _load(self, records: Records) -> None:
        for key, value in zip(records.keys.to_list(), records.values.to_list(), strict=True):
            try:
                self._marks[key] = msgspec.json.decode(value or b"", type=Mark)
            except ValueError as error:
                raise BrokerError(
                    f"cannot tell what was replayed: topic {self.topic} holds a record that this"
                    f" version did not write ({error})"
                ) from error


def _key(letter: DeadLetter) -> bytes:
    return f"{letter.partition}/{letter.reason}".encode()
