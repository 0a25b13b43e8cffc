"""A file's own words, made fit for a one-line message."""

from collections.abc import Sequence

MOST_LISTED = 12
LONGEST = 40


def listed(values: Sequence[str]) -> str:
    """Quoted, cut short, and with control characters escaped."""
    shown = [repr(v if len(v) <= LONGEST else v[:LONGEST] + "...") for v in values[:MOST_LISTED]]
    more = len(values) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
