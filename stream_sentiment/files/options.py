"""What a user can say about a file, where looking at it is not enough."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class FileOptions:
    """None means that the reader finds out. A field is a column's name or a JSON path."""

    format: str | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    header: bool = True
    sheet: str | None = None
    text_field: str | None = None
    id_field: str | None = None
    time_field: str | None = None
    tag_field: str | None = None
    label_field: str | None = None
    label_map: Mapping[str, int] = field(default_factory=dict)
    labelled: bool = False  # the file must have labels, so it cannot be plain text
