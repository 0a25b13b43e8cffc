"""The account of rows that were not used."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from stream_sentiment.files.rows import Rows
from stream_sentiment.files.wording import counted

LINES_NAMED = 5


class LeftOut:
    """One source's count for each reason, and the first few line numbers."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.counts: Counter[str] = Counter()
        self._lines: dict[str, list[int]] = defaultdict(list)

    def add(self, reason: str, lines: Sequence[int]) -> None:
        """`reason` completes "left out 2 rows ..."."""
        if lines:
            self.counts[reason] += len(lines)
            self._lines[reason] += lines[: LINES_NAMED - len(self._lines[reason])]

    def fitting(self, rows: Rows, header: Sequence[str]) -> Rows:
        """Without the rows that are wider than the header: their cells may have shifted."""
        too_wide = rows.widths > len(header)
        self.add("with more cells than the header", rows.lines[too_wide].tolist())
        return rows.take(~too_wide)

    def notes(self) -> list[str]:
        return [
            f"{self._source}: left out {counted(count, 'row')} {reason} "
            f"(line {', '.join(map(str, self._lines[reason]))}{', ...' * (count > LINES_NAMED)})"
            for reason, count in self.counts.items()
        ]
