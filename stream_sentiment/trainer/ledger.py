"""All that the labels topic has said, kept in the store so that it outlives retention."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec
import zstandard

from stream_sentiment.broker.records import Records
from stream_sentiment.model.store import Store, damaged, decode_document
from stream_sentiment.model.store_series import Series
from stream_sentiment.trainer.messages import BrokenLabel, read_label

FORMAT = 1
LEDGERS_KEPT = 2


class Entry(msgspec.Struct, array_like=True, gc=False):
    """The last word on one post. A withdrawn label has no `text`, and still overrides a file's."""

    partition: int
    timestamp: int
    text: str | None = None
    label: int = 0
    sample: str | None = None


@dataclass(slots=True)
class Intake:
    """What one reading of the topic found."""

    labels: int = 0
    withdrawals: int = 0
    broken: Counter[str] = field(default_factory=Counter)
    first_broken: dict[str, str] = field(default_factory=dict)


class Ledger(msgspec.Struct):
    format: int
    positions: dict[str, dict[int, int]] = {}
    """For each topic, and each of its partitions, the next offset to read."""
    entries: dict[str, Entry] = {}
    """By post: its id, else its record's key, else its text."""
    posts_by_key: dict[str, str] = {}
    """Where a record's key was not the post's id, since a tombstone has only the key."""

    def take(self, records: Records, label_map: Mapping[str, int], intake: Intake) -> None:
        for raw_key, value, partition, offset, timestamp in zip(
            records.keys.to_list(),
            records.values.to_list(),
            records.partitions.tolist(),
            records.offsets.tolist(),
            records.timestamps.tolist(),
            strict=True,
        ):
            key = (raw_key or b"").decode(errors="backslashreplace")
            try:
                message = read_label(key, value, label_map)
            except BrokenLabel as broken:
                intake.broken[broken.reason] += 1
                intake.first_broken.setdefault(broken.reason, f"{partition}:{offset}")
                continue
            post = message.post
            if value is None:
                post = self.posts_by_key.get(key, key)
            elif key and key != post:
                self.posts_by_key[key] = post
            else:
                self.posts_by_key.pop(key, None)
            intake.labels += message.text is not None
            intake.withdrawals += message.text is None
            known = self.entries.get(post)
            # Offsets give the order within a partition. Between partitions there are only clocks.
            if known is None or known.partition == partition or known.timestamp <= timestamp:
                entry = Entry(partition, timestamp, message.text, message.label, message.sample)
                self.entries[post] = entry


class LedgerFiles:
    """Labels and positions are written together, so no crash can lose or repeat a label."""

    def __init__(self, store: Store) -> None:
        self._series = Series(store.files, "labels", "msgpack.zst", LEDGERS_KEPT, private=True)

    def latest(self) -> int:
        return self._series.latest()

    def read(self) -> tuple[int, Ledger]:
        number, data = self._series.read()
        if data is None:
            return 0, Ledger(FORMAT)
        source = f"{self._series.files.location}/{self._series.name(number)}"
        try:
            data = zstandard.decompress(data)
        except zstandard.ZstdError as error:
            raise damaged(source, error) from error
        return number, decode_document(msgspec.msgpack.decode, data, Ledger, FORMAT, source)

    def append(self, after: int, ledger: Ledger) -> bool:
        """False if another trainer has written since `after`."""
        packer = zstandard.ZstdCompressor(level=1, write_checksum=True)
        return self._series.append(after, packer.compress(msgspec.msgpack.encode(ledger)))
