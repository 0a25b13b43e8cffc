"""A batch's outcomes as JSON Lines: one line for each message, in the order they came."""

import msgspec

from stream_sentiment.columns import Column
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.strings import NEWLINE, joined, overlaid, terminated
from stream_sentiment.pipeline.outcomes import Outcomes
from stream_sentiment.pipeline.results import escaped


def _ending(fate: int) -> bytes:
    if fate in fates.SKIPPED:
        return b'","skipped":%s}' % msgspec.json.encode(fates.SKIPPED[fate])
    return b'","error":%s}' % msgspec.json.encode(": ".join(fates.BROKEN[fate]))


_ENDINGS = Column.of([None, *map(_ending, range(1, max(fates.BROKEN) + 1))])


def json_lines(outcomes: Outcomes) -> bytes:
    lines = outcomes.results
    others = outcomes.fates.nonzero()[0]
    if len(others):
        endings = _ENDINGS.take(outcomes.fates[others].astype(int))
        notes = joined(b'{"id":"', escaped(outcomes.ids_of(others)), endings)
        lines = overlaid(len(outcomes.fates), [(outcomes.scored, lines), (others, notes)])
    return terminated(lines.data, lines.starts, lines.ends, NEWLINE).tobytes()
