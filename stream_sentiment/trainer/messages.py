"""One record of the labels topic."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from stream_sentiment.feeds.fates import MAX_TEXT_CHARACTERS
from stream_sentiment.files.labels import SKIP, label_of
from stream_sentiment.training.samples import SAMPLES

REASONS = (
    "malformed",
    "no_text",
    "text_too_long",
    "no_label",
    "unknown_label",
    "unknown_sample",
    "tombstone_without_key",
)


class BrokenLabel(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason


class Message(NamedTuple):
    """Without a `text`, it withdraws the post's label."""

    post: str
    text: str | None = None
    label: int = 0
    sample: str | None = None


class _Fields(msgspec.Struct, gc=False):
    text: str | None = None
    label: str | int | float | None = None
    id: str | int | None = None
    sample: str | None = None


_decode = msgspec.json.Decoder(_Fields).decode


def read_label(key: str, value: bytes | None, label_map: Mapping[str, int]) -> Message:
    """Raises `BrokenLabel` with one of `REASONS`."""
    if value is None:
        if not key:
            raise BrokenLabel("tombstone_without_key")
        return Message(key)
    try:
        fields = _decode(value)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise BrokenLabel("malformed") from None
    if not fields.text or fields.text.isspace():
        raise BrokenLabel("no_text")
    if len(fields.text) > MAX_TEXT_CHARACTERS:
        raise BrokenLabel("text_too_long")
    if fields.label in (None, ""):
        raise BrokenLabel("no_label")
    label = label_of(fields.label, label_map)
    if label is None:
        raise BrokenLabel("unknown_label")
    sample = (fields.sample or "").strip().casefold() or None
    if sample is not None and sample not in SAMPLES:
        raise BrokenLabel("unknown_sample")
    post = (key or fields.text) if fields.id in (None, "") else str(fields.id)
    return Message(post) if label == SKIP else Message(post, fields.text, label, sample)
