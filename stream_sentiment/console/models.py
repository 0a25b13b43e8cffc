"""What `models list`, `show` and `history` print."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec

from stream_sentiment.model.store import Store
from stream_sentiment.model.store_index import BUNDLED, Event, Index, Version
from stream_sentiment.terminal import printable
from stream_sentiment.training.holdout import SEEN

_FIGURES = (
    ("accuracy", "accuracy", ".1%"),
    ("macro_f1", "macro F1", ".1%"),
    ("share_error", "share error", ".1%"),
    ("brier", "Brier score", ".3f"),
)


def listing(url: str, as_json: bool) -> str:
    index = Store(url).index()
    if as_json:
        versions = [_described(index, version) for version in index.versions]
        return _json({"promoted": index.promoted, "versions": versions})
    rows = [
        (
            "*" if version.name == index.promoted else "",
            version.name,
            index.status(version.name),
            _when(version.created),
            version.base or "-",
            f"{sum(version.labels.values()):,}" if version.labels else "-",
            f"{version.figures['candidate']['accuracy']:.1%}" if version.figures else "-",
        )
        for version in index.versions
    ]
    header = ("", "VERSION", "STATUS", "STORED (UTC)", "BASE", "LABELS", "ACCURACY")
    lines = _table([header, *rows]) if rows else ["The store has no versions yet."]
    if index.promoted == BUNDLED:
        lines.append("Nothing is promoted, so workers serve the bundled model.")
    return "\n".join(lines)


def history(url: str, as_json: bool) -> str:
    events = Store(url).index().history
    if as_json:
        return _json(events)
    return "\n".join(_events(events) if events else ["Nothing has happened in this store yet."])


def details(url: str, name: str | None, as_json: bool) -> str:
    store = Store(url)
    index = store.index()
    name = name or index.promoted
    model = store.load(name, index)
    manifest, version = model.manifest, index.find(name)
    lineage = {key: value for key, value in manifest.lineage.items() if key != SEEN}
    events = [event for event in index.history if event.version == name]
    if as_json:
        own = {"name": model.name, "status": index.status(name), "algorithm": manifest.algorithm}
        own |= _described(index, version) if version else {}
        training = {"lineage": lineage, "training_figures": manifest.figures, "history": events}
        return _json(own | training)

    facts = [
        ("Version", model.name + ("" if version else " (bundled)")),
        ("Status", index.status(name)),
        (
            "Model",
            f"{manifest.algorithm}, {manifest.classes} classes, {len(model.keys):,} features",
        ),
    ]
    if version:
        facts.append(("Stored", f"{_when(version.created)} UTC, by the {version.by}"))
    for key, value in (lineage | manifest.figures).items():
        facts.append((key.replace("_", " ").capitalize(), _plain(value)))
    lines = _table(facts)
    if version and version.figures:
        lines += ["", *_comparison(name, version.figures)]
    return "\n".join([*lines, "", *_events(events)] if events else lines)


def _comparison(name: str, figures: dict[str, Any]) -> list[str]:
    rows = [(f"On {figures['held_out']:,} held-out labels", name, figures["against"])]
    for key, title, form in _FIGURES:
        ours, theirs = (format(figures[model][key], form) for model in ("candidate", "promoted"))
        rows.append((title, ours, theirs))
    return _table(rows)


def _events(events: Iterable[Event]) -> list[str]:
    rows = [(_when(e.time), e.action, e.version, e.by, e.reason) for e in events]
    return _table([("TIME (UTC)", "EVENT", "VERSION", "BY", "REASON"), *rows])


def _described(index: Index, version: Version) -> dict[str, Any]:
    return msgspec.structs.asdict(version) | {"status": index.status(version.name)}


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_plain(part)}" for key, part in value.items())
    if isinstance(value, list):
        return "; ".join(map(_plain, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def _when(milliseconds: int) -> str:
    return f"{datetime.fromtimestamp(milliseconds / 1000, UTC):%Y-%m-%d %H:%M:%S}"


def _json(value: Any) -> str:
    return json.dumps(msgspec.to_builtins(value), indent=2)
