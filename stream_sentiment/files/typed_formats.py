"""Excel workbooks and Parquet, whose cells have types."""

import datetime
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any

from stream_sentiment.errors import InputError, StreamSentimentError
from stream_sentiment.files.header import find_header, head_of, no_header, table_under
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.rows import BATCH_ROWS, Table, batched_rows
from stream_sentiment.files.wording import listed

WORKBOOK = "an Excel workbook (if it is a zip archive, unpack it)"


def read_workbook(stream: IO[bytes], name: str, options: FileOptions) -> Table:
    """The sheet that `options` name, or the only one that has a text column."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    # openpyxl warns about styles and extensions, none of which bear on the values.
    warnings.filterwarnings("ignore", module="openpyxl")
    with _parsing(name, WORKBOOK):
        sheets = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets
    titles = [sheet.title for sheet in sheets]
    if options.sheet:
        sheets = [sheet for sheet in sheets if sheet.title.casefold() == options.sheet.casefold()]
    if not sheets:
        raise InputError(f"{name} has no sheet {options.sheet!r}; it has {listed(titles)}")
    tables, heads = {}, []
    for sheet in sheets:
        # Some programs state a sheet's size wrongly, which would cut rows off.
        sheet.reset_dimensions()
        rows = _cells(sheet.iter_rows(values_only=True), name, WORKBOOK)
        batches = batched_rows([unescape(cell) for cell in row] for row in rows)
        first = next(batches, None)
        heads.append(head_of(first))
        if first and (header := find_header(heads[-1], options)):
            tables[sheet.title] = table_under(header, chain([first], batches), name, ",")
    if not tables:
        raise no_header(max(heads, key=len), options, name)
    if len(tables) > 1:
        raise InputError(
            f"{name} has posts in sheets {listed(list(tables))}. Pick one with --sheet"
        )
    return next(iter(tables.values()))


def read_parquet(stream: IO[bytes], name: str) -> Table:
    try:
        from pyarrow import parquet
    except ImportError:
        raise InputError(
            f"{name} is Parquet, which needs an extra: in a clone, pip install '.[parquet]'"
        ) from None
    with _parsing(name, "Parquet"):
        file = parquet.ParquetFile(stream)
    rows = chain.from_iterable(
        zip(*(column.to_pylist() for column in batch.columns), strict=True)
        for batch in file.iter_batches(BATCH_ROWS)
    )
    return Table(name, file.schema_arrow.names, batched_rows(_cells(rows, name, "Parquet")))


@contextmanager
def _parsing(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except StreamSentimentError:
        raise
    except Exception as error:  # On a damaged file these libraries raise nearly anything.
        reason = " ".join(str(error).split())
        raise InputError(f"{name} cannot be read as {kind}: {reason}") from None


def _cells(rows: Iterable[Sequence[Any]], name: str, kind: str) -> Iterator[list[str]]:
    with _parsing(name, kind):
        for row in rows:
            yield [value if isinstance(value, str) else _as_text(value) for value in row]


def _as_text(value: object) -> str:
    match value:
        case float() if value.is_integer():
            return str(int(value))
        case datetime.date():
            return value.isoformat()
        case bytes():
            return value.decode(errors="backslashreplace")
    is_missing = value is None or value != value
    return "" if is_missing else str(value)
