"""The tags of a batch's scored posts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stream_sentiment.columns import Column, Ints
from stream_sentiment.feeds.strings import Piece, split_bytes
from stream_sentiment.pipeline.tracking import Tracker


@dataclass(frozen=True, slots=True)
class Tags:
    """Post `posts[i]` has the tag `names[codes[i]]`. Sorted by post and name, without repeats."""

    posts: Ints
    codes: Ints
    names: Sequence[str]


_NONE = Tags(np.empty(0, np.int64), np.empty(0, np.int64), ())


def collect(given: Sequence[Piece], scored: Ints, texts: Column, tracker: Tracker | None) -> Tags:
    """Merge the tags `given` to rows of the batch with those tracked in the scored rows' texts."""
    if not len(scored):
        return _NONE
    sources = [_given(rows, names, scored) for rows, names in given]
    if tracker:
        sources.append(Tags(*tracker.find(texts), tracker.tags))
    sources = [source for source in sources if len(source.posts)]
    if not sources:
        return _NONE
    names = sorted({name for source in sources for name in source.names})
    codes = dict(zip(names, range(len(names)), strict=True))
    keys = np.concatenate(
        [
            source.posts * len(names) + np.array([*map(codes.get, source.names)])[source.codes]
            for source in sources
        ]
    )
    keys.sort(kind="stable")
    posts, indexes = np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(names))
    return Tags(posts, indexes, names)


def _given(rows: Ints, names: Column, scored: Ints) -> Tags:
    posts = scored.searchsorted(rows).clip(max=len(scored) - 1)
    kept = (scored[posts] == rows) & (names.sizes() > 0)
    listed = split_bytes(names.take(kept))
    codes = {name: code for code, name in enumerate(set(listed))}
    indexes = np.fromiter(map(codes.__getitem__, listed), np.int64, len(listed))
    return Tags(posts[kept], indexes, [name.decode(errors="replace") for name in codes])
