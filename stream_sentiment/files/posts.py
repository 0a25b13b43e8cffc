"""Which of a table's columns make up a post."""

from dataclasses import dataclass
from typing import Self

from stream_sentiment.files.names import ID, TAG, TEXT, TIME
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.rows import Table


@dataclass(frozen=True, slots=True)
class PostColumns:
    """Positions in the header."""

    text: int
    id: int | None
    time: int | None
    tag: int | None

    @classmethod
    def of(cls, table: Table, options: FileOptions) -> Self:
        return cls(
            TEXT.require(table.header, options.text_field, table.name),
            ID.optional(table.header, options.id_field, table.name),
            TIME.optional(table.header, options.time_field, table.name),
            TAG.optional(table.header, options.tag_field, table.name),
        )
