"""Which fields of some messages might hold their text: advice for a wrong configuration."""

from collections.abc import Iterator
from itertools import islice

import msgspec

from stream_sentiment.columns import Column
from stream_sentiment.feeds.framing import frame
from stream_sentiment.feeds.parsing import without_half_pairs

MESSAGES, FIELDS, DEPTH, LENGTH = 10, 30, 5, 80


def string_fields(values: Column) -> list[str]:
    """The paths of the strings in the first few messages, as `--text-field` takes them."""
    paths: dict[str, None] = {}
    for body in frame(values.take(slice(MESSAGES)))[1].to_list():
        try:
            document = msgspec.json.decode(without_half_pairs(body or b""))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            continue
        if isinstance(document, dict):
            if "payload" in document:
                document.pop("schema", None)
            paths.update(dict.fromkeys(islice(_paths(document, ()), FIELDS)))
    return list(paths)[:FIELDS]


def _paths(value: object, path: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, str):
        yield ".".join(path)[:LENGTH]
    elif isinstance(value, dict) and len(path) < DEPTH:
        for name, inner in value.items():
            yield from _paths(inner, (*path, name[:LENGTH].replace(".", "\\.")))
    elif isinstance(value, list) and value and len(path) < DEPTH:
        yield from _paths(value[0], (*path, "0"))
