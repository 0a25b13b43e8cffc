"""`classify`'s output as CSV, written a column at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count

import numpy as np

from stream_sentiment.columns import Column, Floats
from stream_sentiment.console.classify_file import TOO_WIDE_ERROR, Classified
from stream_sentiment.console.classify_output import explanations_of, strongest
from stream_sentiment.console.csv_cells import csv_cells, csv_row
from stream_sentiment.errors import InputError
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.strings import joined, overlaid
from stream_sentiment.model.table import LABELS, Model
from stream_sentiment.pipeline.verdicts import DECIMALS, ONE

RESULT_COLUMNS = (
    "predicted_label",
    "predicted_score",
    *(f"p_{label}" for label in LABELS),
    "tags",
    "model",
    "not_scored",
)
ROW_END = b"\r\n"

_REASONS = fates.SKIPPED | {fate: ": ".join(words) for fate, words in fates.BROKEN.items()}


def as_csv(
    batches: Iterable[Classified],
    explainer: Model | None,
    delimiter: str | None,
    include_text: bool,
) -> Iterator[bytes]:
    """A table's own columns, or a message's id, and then the result."""
    header = None
    for batch in batches:
        own_header, own = _own_columns(batch, include_text)
        if header is None:
            is_semicolons = batch.table and batch.table.delimiter == ";"
            header, between = own_header, (delimiter or (";" if is_semicolons else ",")).encode()
            added = [*RESULT_COLUMNS, *["explanation"] * bool(explainer)]
            yield csv_row([*header, *(_unlike(header, name) for name in added)], between) + ROW_END
        elif header != own_header:
            raise InputError("files with different columns cannot be written as one CSV")
        size = len(batch.outcomes.fates)
        columns = [*(csv_cells(column, between) for column in own), *_results(batch, between)]
        if explainer:
            why = {row: strongest(each) for row, each in explanations_of(batch, explainer).items()}
            columns.append(csv_cells(_sparse(size, why), between))
        parts = [part for column in columns for part in (between, column)][1:]
        if batch.rows and batch.too_wide:
            # Nothing of a row that is too wide is lost: its surplus comes last.
            rows = np.array(batch.too_wide)
            rests = [cells[len(header) :] for cells in batch.rows.take(rows).to_lists()]
            surplus = Column.of([between + csv_row(cells, between) for cells in rests])
            parts.append(overlaid(size, [(rows, surplus)]))
        yield joined(*parts, ROW_END).data.tobytes()


def _own_columns(batch: Classified, include_text: bool) -> tuple[list[str], list[Column]]:
    if batch.table and batch.rows:
        return batch.table.header, list(map(batch.rows.column, range(len(batch.table.header))))
    if include_text:
        return ["id", "text"], [batch.outcomes.all_ids, batch.texts]
    return ["id"], [batch.outcomes.all_ids]


def _unlike(header: list[str], name: str) -> str:
    names = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in names if candidate not in header)


def _results(batch: Classified, between: bytes) -> list[Column]:
    """The cells of `RESULT_COLUMNS`."""
    found = batch.outcomes
    size, scored = len(found.fates), found.scored
    labels = Column.of_texts(LABELS).take(found.labels)
    figures = [_decimals(values) for values in (found.score, *found.probabilities.T)]
    model = Column.of_texts([found.model.name]).take(np.zeros_like(scored))
    *verdict, model = (overlaid(size, [(scored, cells)]) for cells in (labels, *figures, model))
    names = defaultdict(list)
    for row, code in zip(scored[found.tags.posts].tolist(), found.tags.codes.tolist(), strict=True):
        names[row].append(found.tags.names[code])
    tags = _sparse(size, {row: " ".join(own) for row, own in names.items()})
    reasons = {row: _REASONS[found.fates.item(row)] for row in found.fates.nonzero()[0].tolist()}
    not_scored = _sparse(size, reasons | dict.fromkeys(batch.too_wide, TOO_WIDE_ERROR))
    return [*verdict, csv_cells(tags, between), model, csv_cells(not_scored, between)]


def _sparse(size: int, cells: Mapping[int, str]) -> Column:
    rows = sorted(cells)
    return overlaid(size, [(np.array(rows, np.int64), Column.of_texts([cells[r] for r in rows]))])


def _decimals(values: Floats) -> Column:
    """Values from -1 to 1, like `-0.250000`."""
    pattern = b"-0." + b"0" * DECIMALS
    codes = np.tile(np.frombuffer(pattern, np.uint8), (len(values), 1))
    rest = np.rint(np.abs(values) * ONE).astype(np.int32)
    for place in (*range(-1, -DECIMALS - 1, -1), pattern.index(b"0")):
        higher = rest // 10
        codes[:, place] += (rest - 10 * higher).astype(np.uint8)
        rest = higher
    starts = np.arange(len(values)) * len(pattern)
    return Column(codes.ravel(), starts + (values >= 0), starts + len(pattern))
