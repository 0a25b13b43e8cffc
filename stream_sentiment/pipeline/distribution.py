"""The distribution record. Importing this module compiles nothing."""

import msgspec

BINS = 20


class LabelCounts(msgspec.Struct, frozen=True, gc=False):
    negative: int
    neutral: int
    positive: int


class Distribution(msgspec.Struct, frozen=True, gc=False, tag_field="type", tag="distribution"):
    """What one batch adds to one window. `tag` is None for all posts.

    Bin `i` of `histogram` counts the scores from `i / 10 - 1` up to the next bin's start.
    """

    window_start: int
    window_ms: int
    tag: str | None
    model: str
    count: int
    labels: LabelCounts
    score_sum: float
    histogram: list[int]


class Tally(msgspec.Struct, frozen=True, gc=False):
    """The same counts summed over a batch's windows. `labels` is in the order of `LABELS`."""

    count: int
    labels: list[int]
    score_sum: float
    histogram: list[int]
