"""One JSON value from each of many messages, to be picked apart without a loop over them."""

from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np

from stream_sentiment.columns import Bytes, Column, Ints, Mask
from stream_sentiment.feeds import packed
from stream_sentiment.feeds.packed import ABSENT, BOOLEAN, DIGITS, NUMBER, OBJECT, STRING
from stream_sentiment.feeds.paths import EVERY, Path, index_of
from stream_sentiment.feeds.strings import joined, overlaid, spelled


class Values:
    """Value `i` is at `places[i]` of the MessagePack in `data`, and belongs to message `rows[i]`.

    Nothing here fails on a value of the wrong type: a field of a number is simply absent.
    """

    __slots__ = ("_fields", "data", "places", "rows")

    def __init__(self, data: Bytes, places: Ints, rows: Ints) -> None:
        self.data, self.places, self.rows = data, places, rows
        self._fields: dict[str, Ints] | None = None

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, name: str) -> "Values":
        places = self._split().get(name)
        return self.moved(np.zeros(len(self), np.int64) if places is None else places)

    def moved(self, places: Ints) -> "Values":
        return Values(self.data, places, self.rows)

    def have_any(self, names: Iterable[str]) -> bool:
        """False is certain: no value here has any of these fields."""
        return not self._split().keys().isdisjoint(names)

    def follow(self, path: Path) -> "Values":
        found = self
        for step in path:
            if step == EVERY:
                found = found.items()
            elif (index := index_of(step)) is None:
                found = found[step]
            else:
                found = found[step].otherwise(found._item(index))
        return found

    def items(self) -> "Values":
        """The items of all the arrays, so a message may have several or none."""
        items = packed.split_arrays(self.data, self.places)
        return Values(self.data, items[2], self.rows[items[0]])

    def where(self, chosen: Mask) -> "Values":
        indexes = chosen.nonzero()[0]
        if len(indexes) == len(self):
            return self
        subset = Values(self.data, self.places[indexes], self.rows[indexes])
        if self._fields is not None:
            subset._fields = {name: places[indexes] for name, places in self._fields.items()}
        return subset

    def otherwise(self, other: "Values") -> "Values":
        """These values, with the other's in place of those that are absent or null."""
        return self.moved(np.where(self.kinds() > packed.NULL, self.places, other.places))

    def only(self, kind: int) -> "Values":
        """These values, with those of any other kind absent."""
        return self.moved(self.places * self.are(kind))

    def kinds(self) -> Bytes:
        return packed.KINDS.take(self.data.take(self.places))

    def are(self, kind: int) -> Mask:
        chosen: Mask = self.kinds() == kind
        return chosen

    def are_strings(self) -> Mask:
        return self.are(STRING)

    def are_objects(self) -> Mask:
        return self.are(OBJECT)

    def are_true(self) -> Mask:
        true: Mask = self.data.take(self.places) == packed.TRUE
        return true

    def exist(self) -> Mask:
        present: Mask = self.places != ABSENT
        return present

    def equal(self, first: bytes, *others: bytes) -> Mask:
        found = packed.begins(self.data, self.places, np.frombuffer(first, np.uint8), True)
        return found | self.equal(*others) if others else found

    def begin_with(self, prefix: bytes) -> Mask:
        return packed.begins(self.data, self.places, np.frombuffer(prefix, np.uint8), False)

    def strings(self) -> Column:
        """Null for all but strings."""
        return self._contents(STRING, STRING)

    def names(self) -> Column:
        """Strings, numbers and booleans as text. Null for an empty string and for all else."""
        names = self._contents(DIGITS, STRING)
        if (names.ends > names.starts).all():
            return names
        kinds = self.kinds()
        spell = (kinds == NUMBER) | (kinds == BOOLEAN)
        if spell.all():
            names = spelled(self.scalars())
        elif spell.any():
            numbers = (spell.nonzero()[0], spelled(self.where(spell).scalars()))
            names = overlaid(len(self), [(np.arange(len(self)), names), numbers])
        empty = names.ends == names.starts
        names.starts[empty] = names.ends[empty] = -1
        return names

    def scalars(self) -> list[Any]:
        """As Python objects. None of the values may be absent, an array or an object."""
        whole = Column(self.data, self.places, self._contents(packed.NULL, STRING).ends)
        scalars: list[Any] = msgspec.msgpack.decode(
            packed.array_header(len(self)) + joined(whole).data.tobytes()
        )
        return scalars

    def _contents(self, least: int, most: int) -> Column:
        spans = packed.contents(self.data, self.places, least, most)
        return Column(self.data, spans[0], spans[1])

    def _item(self, index: int) -> "Values":
        owners, indexes, places = packed.split_arrays(self.data, self.places)
        chosen = np.zeros(len(self), np.int64)
        chosen[owners[indexes == index]] = places[indexes == index]
        return self.moved(chosen)

    def _split(self) -> dict[str, Ints]:
        room = 8
        while self._fields is None:
            table, keys = np.empty((room, len(self)), np.int64), np.empty(room, np.int64)
            count = packed.split_objects(self.data, self.places, table, keys)
            if count >= 0:
                names = self.moved(keys[:count]).strings().to_list()
                self._fields = {(name or b"").decode(): table[i] for i, name in enumerate(names)}
            room *= 4
        return self._fields
