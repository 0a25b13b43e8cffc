"""What a dead letter looks like on its topic."""

from typing import NamedTuple

from stream_sentiment.broker.encoding import BATCH_OVERHEAD
from stream_sentiment.broker.records import Header, encode_headers

# Added after the record's own headers, in this order.
PREFIX = "stream-sentiment."
REASON = PREFIX + "reason"
DETAIL = PREFIX + "detail"
TOPIC = PREFIX + "topic"
PARTITION = PREFIX + "partition"
OFFSET = PREFIX + "offset"
# Only on a letter that stands for a whole record batch.
LAST_OFFSET = PREFIX + "last-offset"
# Only on a letter that was cut to fit: the size in bytes of the original's value.
TRUNCATED = PREFIX + "truncated"

_DETAIL_BYTES = 200


class Original(NamedTuple):
    key: bytes | None
    value: bytes | None
    headers: list[Header]


class Letter(NamedTuple):
    key: bytes | None
    value: bytes | None
    headers: bytes


def notes(reason: str, detail: str, topic: str, partition: int, offset: int) -> list[Header]:
    short = detail.encode(errors="replace")[:_DETAIL_BYTES].decode(errors="ignore")
    values = {REASON: reason, DETAIL: short, TOPIC: topic, PARTITION: partition, OFFSET: offset}
    return [(name, str(value).encode()) for name, value in values.items()]


def letter(original: Original, added: list[Header], size_limit: int) -> Letter:
    """The original with the added headers. To fit, it gives up value, then headers, then key."""
    key, value, own = original
    room = size_limit - BATCH_OVERHEAD
    headers = encode_headers(own + added)
    if len(key or b"") + len(value or b"") + len(headers) <= room:
        return Letter(key, value, headers)
    added = [*added, (TRUNCATED, str(len(value or b"")).encode())]
    headers = encode_headers(own + added)
    if len(key or b"") + len(headers) > room:
        headers = encode_headers(added)
    room = max(room - len(headers), 0)
    key = key and key[:room]
    return Letter(key, value and value[: room - len(key or b"")], headers)
