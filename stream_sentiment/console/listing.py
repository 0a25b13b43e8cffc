"""`dead-letters list`: one line for each dead letter, written as it is read."""

import json
import sys
from collections import Counter
from dataclasses import dataclass
from typing import Any

from stream_sentiment.broker import dead_letters
from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.reading import TopicReader
from stream_sentiment.console.letters import DeadLetter, Ledger, State, read_letters
from stream_sentiment.console.view import utc
from stream_sentiment.console.written import require_written
from stream_sentiment.terminal import printable

_ROW = "{:<19}  {:<8}  {:<22}  {:<20}  {}"
_HEADER = _ROW.format("WRITTEN (UTC)", "STATE", "TOPIC:PARTITION:OFFSET", "REASON", "DETAIL")
_SHOWN_CHARACTERS = 200


@dataclass(frozen=True)
class ListSettings:
    reasons: frozenset[str] = frozenset()
    as_json: bool = False
    include_text: bool = False


def list_letters(connection: Connection, topic: str, settings: ListSettings) -> None:
    counts: Counter[tuple[str, State]] = Counter()
    require_written(connection, topic)
    with TopicReader(connection, topic) as reader:
        ledger = Ledger(connection, topic)
        for letters in read_letters(reader, settings.reasons):
            for letter in letters:
                state = ledger.state(letter)
                if not counts and not settings.as_json:
                    print(_HEADER)
                counts[letter.reason, state] += 1
                entry = _entry(letter, state, settings.include_text)
                print(json.dumps(entry, separators=(",", ":")) if settings.as_json else _row(entry))
    sys.stdout.flush()
    parts = [f"{n:,} {reason or '-'} ({state})" for (reason, state), n in counts.most_common()]
    print(printable(f"Dead letters in {topic}: {', '.join(parts) or 'none'}."), file=sys.stderr)


def _entry(letter: DeadLetter, state: State, include_text: bool) -> dict[str, Any]:
    key, value, _ = letter.original
    entry = {
        "timestamp": letter.written_ms,
        "state": state,
        "reason": letter.reason,
        "detail": letter.note(dead_letters.DETAIL),
        "topic": letter.note(dead_letters.TOPIC),
        "partition": _number(letter.note(dead_letters.PARTITION)),
        "offset": _number(letter.note(dead_letters.OFFSET)),
        "bytes": len(value or b""),
    }
    return entry | {"key": _text(key), "value": _text(value)} if include_text else entry


def _row(entry: dict[str, Any]) -> str:
    source = "{topic}:{partition}:{offset}".format_map(entry) if entry["topic"] else "-"
    written = f"{utc(entry['timestamp']):%Y-%m-%d %H:%M:%S}"
    row = printable(_ROW.format(written, entry["state"], source, entry["reason"], entry["detail"]))
    if value := entry.get("value"):
        more = "…" if len(value) > _SHOWN_CHARACTERS else ""
        return f"{row}\n    {printable(value[:_SHOWN_CHARACTERS])}{more}"
    return row.rstrip()


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 20 else None


def _text(data: bytes | None) -> str | None:
    return None if data is None else data.decode(errors="backslashreplace")
