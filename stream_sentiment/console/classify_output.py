"""The three forms of `classify`'s output: JSON Lines, CSV, and a table for people."""

import csv
import io
import shutil
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

import click
import msgspec

from stream_sentiment.console.classify_file import Classified
from stream_sentiment.console.spreadsheet import inert
from stream_sentiment.errors import InputError
from stream_sentiment.files.rows import strings
from stream_sentiment.model.explain import Explanation, explain
from stream_sentiment.model.table import LABELS, NEGATIVE, POSITIVE, Model
from stream_sentiment.terminal import printable

RESULT_COLUMNS = (
    "predicted_label",
    "predicted_score",
    *(f"p_{label}" for label in LABELS),
    "tags",
    "model",
    "not_scored",
)
TERMS_SHOWN = 6
ID_WIDTH = 19
COLOURS = {"negative": "red", "positive": "green"}

Record = dict[str, Any]


def as_json(batches: Iterable[Classified], explainer: Model | None) -> Iterator[bytes]:
    for batch in batches:
        if explainer is None:
            yield batch.lines
            continue
        lines = batch.lines.split(b"\n")
        for row, explanation in _explanations(batch, explainer).items():
            added = msgspec.json.encode(_spelled_out(explanation))
            lines[row] = b'%s,"explanation":%s}' % (lines[row][:-1], added)
        yield b"\n".join(lines)


def as_csv(
    batches: Iterable[Classified],
    explainer: Model | None,
    delimiter: str | None,
    include_text: bool,
) -> Iterator[bytes]:
    """A table's own columns, or a message's id, and then the result."""
    header = None
    for batch in batches:
        records, out = _records(batch), io.StringIO()
        own_header, own_cells = _own_columns(batch, records, include_text)
        if header is None:
            is_semicolons = batch.table and batch.table.delimiter == ";"
            delimiter = delimiter or (";" if is_semicolons else ",")
        writer = csv.writer(out, delimiter=delimiter or ",")
        if header is None:
            header = own_header
            added = [*RESULT_COLUMNS, *["explanation"] * bool(explainer)]
            writer.writerow([*map(inert, header), *(_unlike(header, name) for name in added)])
        elif header != own_header:
            raise InputError("files with different columns cannot be written as one CSV")
        explanations = _explanations(batch, explainer)
        for row, (cells, record) in enumerate(zip(own_cells, records, strict=True)):
            why = [_strongest(explanations.get(row))] if explainer else []
            # Nothing of a row that is too wide is lost: its surplus comes last.
            own, surplus = cells[: len(header)], cells[len(header) :]
            own += [""] * (len(header) - len(own))
            writer.writerow(map(inert, [*own, *_result_cells(record), *why, *surplus]))
        yield out.getvalue().encode()


def as_table(
    batches: Iterable[Classified], explainer: Model | None, colour: bool
) -> Iterator[bytes]:
    """Rows are shown as they come, under a new heading if their ids need more room."""
    from rich.text import Text

    id_width = 0
    for batch in batches:
        records, lines = _records(batch), []
        ids = [printable(record["id"]) for record in records]
        if (needed := min(max(6, *map(len, ids)), ID_WIDTH)) > id_width:
            id_width = needed
            lines.append(click.style(f"{'id':{id_width}}  label     score  text", bold=True))
        indent = id_width + 19
        room = max(shutil.get_terminal_size().columns - indent, 20)
        explanations = _explanations(batch, explainer)
        for row, (record, text) in enumerate(zip(records, strings(batch.texts), strict=True)):
            if "label" in record:
                label = click.style(f"{record['label']:8}", fg=COLOURS.get(record["label"]))
                verdict = f"{label}  {record['score']:+.2f}"
                remark = "".join(f"[{tag}] " for tag in record.get("tags") or ())
            else:
                kind = "skipped" if "skipped" in record else "error"
                verdict, remark = click.style(f"{kind:15}", fg="yellow"), f"({record[kind]}) "
            shown = Text(printable(" ".join((remark + text).split())[: 2 * room]))
            shown.truncate(room, overflow="ellipsis")
            post_id = ids[row] if len(ids[row]) <= ID_WIDTH else "…" + ids[row][1 - ID_WIDTH :]
            lines.append(f"{post_id:{id_width}}  {verdict}  {shown.plain}")
            if why := _strongest(explanations.get(row)):
                lines.append(" " * indent + click.style(printable(why), dim=True))
        page = "\n".join(lines) + "\n"
        yield (page if colour else click.unstyle(page)).encode()


def _records(batch: Classified) -> list[Record]:
    return msgspec.json.Decoder().decode_lines(batch.lines)


def _own_columns(
    batch: Classified, records: list[Record], include_text: bool
) -> tuple[list[str], list[list[str]]]:
    if batch.table and batch.rows:
        return batch.table.header, batch.rows.to_lists()
    names = ["id", "text"] if include_text else ["id"]
    pairs = zip(records, strings(batch.texts), strict=True)
    return names, [[record["id"], text][: len(names)] for record, text in pairs]


def _unlike(header: list[str], name: str) -> str:
    names = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in names if candidate not in header)


def _result_cells(record: Record) -> list[str]:
    if "label" not in record:
        return [""] * (len(RESULT_COLUMNS) - 1) + [record.get("skipped") or record["error"]]
    figures = [record["score"], *(record["probabilities"][label] for label in LABELS)]
    tags = " ".join(record.get("tags") or ())
    return [record["label"], *(f"{figure:.6f}" for figure in figures), tags, record["model"], ""]


def _explanations(batch: Classified, model: Model | None) -> dict[int, Explanation]:
    if model is None:
        return {}
    scored = batch.outcomes.scored
    texts = strings(batch.texts.take(scored))
    return {row: explain(model, text) for row, text in zip(scored.tolist(), texts, strict=True)}


def _spelled_out(explanation: Explanation) -> Record:
    def by_label(values: Iterable[float]) -> dict[str, float]:
        return {label: round(value, 6) for label, value in zip(LABELS, values, strict=True)}

    parts = [explanation.bias, *(term.contributions for term in explanation.terms)]
    return {
        "terms": [{"term": t.text, **by_label(t.contributions)} for t in explanation.terms],
        "bias": by_label(explanation.bias),
        "logits": by_label(map(sum, zip(*parts, strict=True))),
    }


def _strongest(explanation: Explanation | None) -> str:
    """Each term with its pull: toward positive if above zero, toward negative if below."""
    pulls = [
        (term.text, term.contributions[POSITIVE] - term.contributions[NEGATIVE])
        for term in (explanation.terms if explanation else ())
    ]
    pulls.sort(key=lambda pull: -abs(pull[1]))
    return ", ".join(f"{text} {pull:+.2f}" for text, pull in pulls[:TERMS_SHOWN])
