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
    guess: str = ""  # how the names were chosen, if the table has none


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
    """Columns need no names if just one has labels from the first row on, and one has prose."""
    if options.text_field or options.label_field or len({len(row) for row in head}) != 1:
        return None
    columns = list(zip(*head, strict=True))
    labels = [at for at, cells in enumerate(columns) if all(_is_label(c, options) for c in cells)]
    texts = [at for at in range(len(columns)) if at not in labels]
    if len(texts) > 1:
        texts = [at for at in texts if _is_prose(columns[at])]
    if len(labels) != 1 or len(texts) != 1:
        return None
    names = {labels[0]: "label", texts[0]: "text"}
    guess = f"read column {texts[0] + 1} as the text and column {labels[0] + 1} as the label"
    return Header([names.get(at, str(at + 1)) for at in range(len(columns))], 0, guess)


def _is_label(cell: str, options: FileOptions) -> bool:
    return spelling(cell) in LABEL_NUMBERS or label_of(cell, options.label_map) is not None


def _is_prose(cells: Sequence[str]) -> bool:
    """More words than a name has, and fewer digits than a date."""
    whole = " ".join(cells)
    return len(whole.split()) > 2 * len(cells) and 4 * sum(map(str.isdigit, whole)) < len(whole)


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
    notes = [note] if titles else [f"{source} has no header: {header.guess}"] * bool(header.guess)
    return Table(source, header.names, batches, delimiter, notes)
