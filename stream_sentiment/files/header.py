"""Finding a table's column names among its first rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from stream_sentiment.errors import InputError
from stream_sentiment.files.labels import label_of, spelling
from stream_sentiment.files.names import ID, LABEL, TEXT
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.rows import Rows, Table
from stream_sentiment.files.wording import counted, listed

HEAD_ROWS = 50
LABEL_NUMBERS = {"-1", "0", "1", "2", "4"}
Head = Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class Header:
    """The column names, and how many rows, the header included, come before the data."""

    names: list[str]
    skip: int


def find_header(head: Head, options: FileOptions) -> Header | None:
    """The row that names a text column, or names for a table that has no such row."""
    if not options.header:
        return Header([str(n + 1) for n in range(max(map(len, head), default=0))], 0)
    return _named(head, options) or _unnamed(head, options)


def _named(head: Head, options: FileOptions) -> Header | None:
    """A title can be "Reviews", so a later row wins if it is wider and has more usual names."""
    best, best_known = None, 0
    for number, row in enumerate(head):
        names = [name.strip() for name in row]
        if TEXT.find(names, options.text_field) is None:
            continue
        others = (LABEL.find(names, options.label_field), ID.find(names, options.id_field))
        known = 1 + sum(position is not None for position in others)
        if len(names) == 1 and any(len(above) > 1 for above in head[:number]):
            continue
        if best is None or known > best_known or sum(map(bool, best.names)) == 1 < len(names):
            best, best_known = Header(names, number + 1), known
    return best


def _unnamed(head: Head, options: FileOptions) -> Header | None:
    """Two columns, of which one holds nothing but labels from the first row on, need no names."""
    if options.text_field or not head or any(len(row) != 2 for row in head):
        return None
    labelled = [
        all(
            spelling(value) in LABEL_NUMBERS or label_of(value, options.label_map) is not None
            for value in column
        )
        for column in zip(*head, strict=True)
    ]
    if sum(labelled) != 1:
        return None
    return Header(["label" if is_label else "text" for is_label in labelled], 0)


def no_header(head: Head, options: FileOptions, source: str) -> InputError:
    if not head:
        return InputError(f"{source} is empty")
    error = TEXT.missing(max(head, key=len), options.text_field, source)
    return InputError(f"{error}; if no row names the columns, add --no-header and give its number")


def head_of(batch: Rows | None) -> Head:
    return batch.take(slice(HEAD_ROWS)).to_lists() if batch else []


def table_under(header: Header, batches: Iterator[Rows], source: str, delimiter: str) -> Table:
    """The table that is left when the rows down to the header are taken off `batches`."""
    above: list[list[str]] = []
    while len(above) < header.skip:
        batch, wanted = next(batches), header.skip - len(above)
        above += batch.take(slice(wanted)).to_lists()
        if len(batch) > wanted:
            batches = chain([batch.take(slice(wanted, None))], batches)
    titles = [next(filter(None, row)) for row in above[:-1]]
    note = f"{source}: left out {counted(len(titles), 'row')} above the header: {listed(titles)}"
    return Table(source, header.names, batches, delimiter, [note] if titles else [])
