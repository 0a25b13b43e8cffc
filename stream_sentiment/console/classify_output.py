"""`classify`'s output as JSON Lines, and as a table for people."""

import shutil
from collections.abc import Iterable, Iterator
from typing import Any

import click
import msgspec

from stream_sentiment.console.classify_file import Classified
from stream_sentiment.files.rows import strings
from stream_sentiment.model.explain import Explanation, explain
from stream_sentiment.model.table import LABELS, NEGATIVE, POSITIVE, Model
from stream_sentiment.terminal import printable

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
        for row, explanation in explanations_of(batch, explainer).items():
            added = msgspec.json.encode(_spelled_out(explanation))
            lines[row] = b'%s,"explanation":%s}' % (lines[row][:-1], added)
        yield b"\n".join(lines)


def as_table(
    batches: Iterable[Classified], explainer: Model | None, colour: bool
) -> Iterator[bytes]:
    """Rows are shown as they come, under a new heading if their ids need more room."""
    from rich.text import Text

    id_width = 0
    for batch in batches:
        records, lines = msgspec.json.Decoder().decode_lines(batch.lines), []
        ids = [printable(record["id"]) for record in records]
        if (needed := min(max(6, *map(len, ids)), ID_WIDTH)) > id_width:
            id_width = needed
            lines.append(click.style(f"{'id':{id_width}}  label     score  text", bold=True))
        indent = id_width + 19
        room = max(shutil.get_terminal_size().columns - indent, 20)
        explanations = explanations_of(batch, explainer)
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
            if why := strongest(explanations.get(row)):
                lines.append(" " * indent + click.style(printable(why), dim=True))
        page = "\n".join(lines) + "\n"
        yield (page if colour else click.unstyle(page)).encode()


def explanations_of(batch: Classified, model: Model | None) -> dict[int, Explanation]:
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


def strongest(explanation: Explanation | None) -> str:
    """Each term with its pull: toward positive if above zero, toward negative if below."""
    pulls = [
        (term.text, term.contributions[POSITIVE] - term.contributions[NEGATIVE])
        for term in (explanation.terms if explanation else ())
    ]
    pulls.sort(key=lambda pull: -abs(pull[1]))
    return " · ".join(f"{text} {pull:+.2f}" for text, pull in pulls[:TERMS_SHOWN])
