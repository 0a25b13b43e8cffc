"""Paths that name the fields of a JSON message: `post.body`, `tags.0`, `rules.*.tag`."""

import re
from dataclasses import dataclass

from stream_sentiment.errors import SettingsError

Path = tuple[str, ...]
EVERY = "*"
LONGEST = 32


@dataclass(frozen=True, slots=True)
class FieldPaths:
    """The fields that the user names. Where one is None, the message's shape decides."""

    text: str | None = None
    id: str | None = None
    time: str | None = None
    tag: str | None = None
    label: str | None = None


def split(path: str) -> Path:
    """Dots separate the steps, `\\.` is a dot within a name, and `a[0]` and `a[]` are accepted."""
    dotted = re.sub(r"\[(\d*|\*)\]", lambda index: "." + (index[1] or EVERY), path)
    steps = tuple(step.replace("\\.", ".") for step in re.split(r"(?<!\\)\.", dotted))
    if len(steps) > LONGEST or not all(re.fullmatch(r'[^"\\\0-\x1f]+', step) for step in steps):
        raise SettingsError(f"{path!r} is not a field path; write one like post.body or tags.0")
    return steps


def split_single(path: str | None) -> Path:
    """A path to at most one value of a message. Empty where none is named."""
    steps = () if path is None else split(path)
    if EVERY in steps:
        raise SettingsError(f"{path!r}: only a tag's path may have *; pick one item, as in posts.0")
    return steps


def index_of(step: str) -> int | None:
    """The place in an array that a step stands for, if it is a number."""
    return int(step) if re.fullmatch(r"[0-9]{1,9}", step) else None
