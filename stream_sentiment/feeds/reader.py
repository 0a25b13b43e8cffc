"""A batch of raw messages, of any mix of shapes, to `Posts`."""

from typing import Protocol

import numpy as np

from stream_sentiment.columns import Column, Ints, Mask
from stream_sentiment.feeds import fates, framing
from stream_sentiment.feeds.packed import NULL
from stream_sentiment.feeds.parsing import Parser, Shortcut
from stream_sentiment.feeds.paths import FieldPaths, Path, split, split_single
from stream_sentiment.feeds.posts import Draft, Posts
from stream_sentiment.feeds.shapes import (
    connect,
    debezium,
    jetstream,
    mastodon,
    mastodon_stream,
    plain,
    reddit,
    twitter,
    twitter_connector,
    twitter_notices,
    x,
)
from stream_sentiment.feeds.strings import joined, not_utf8
from stream_sentiment.feeds.values import Values


class Shape(Protocol):
    @property
    def PATHS(self) -> tuple[str, ...]:
        """The fields that it reads."""

    @property
    def MARKS(self) -> tuple[str, ...]:
        """It is tried only on a batch in which some message has one of these fields."""

    def matches(self, messages: Values) -> Mask: ...

    def read(self, messages: Values, draft: Draft) -> Values | None:
        """An envelope returns what it holds."""


# In order of precedence, after Twitter's posts and any message with a text at its top level.
SHAPES: tuple[Shape, ...] = (
    jetstream,
    reddit,
    x,
    mastodon,
    twitter_connector,
    mastodon_stream,
    debezium,
    connect,
    twitter_notices,
)
RULE_TAGS = split("matching_rules.*.tag")
# How often JSON inside a string inside JSON is opened.
MAX_ENCODINGS = 3


class FeedReader:
    def __init__(self, fields: FieldPaths, skip_retweets: bool = False) -> None:
        self._text, self._id, self._time, self._label = map(
            split_single, (fields.text, fields.id, fields.time, fields.label)
        )
        self._tag = () if fields.tag is None else split(fields.tag)
        self._skip_retweets = skip_retweets
        self._id_column = self._id[-1] if self._id else "id"
        named = [
            path for path in (self._text, self._id, self._time, self._label, self._tag) if path
        ]
        shaped = [split(path) for shape in (twitter, *SHAPES) for path in shape.PATHS]
        # A text named inside a shape, like data.text, leaves the rest of the message to the shape.
        inside = len(self._text) > 1 and any(path[0] == self._text[0] for path in shaped)
        self._own_text = () if inside else self._text or ("text",)

        row = [*map(split, plain.PATHS), *named]
        bare = [*row, *shaped, RULE_TAGS, *_under("after", row), ("before", self._id_column)]
        wrapped = [*bare, *map(split, jetstream.WRAPPED_PATHS)]
        # With a text at its top level, a message is Twitter's or plain, whatever else it has.
        few = [*row, *map(split, twitter.PATHS), RULE_TAGS]
        shortcuts = [Shortcut({self._own_text[0]: str}, few)] if len(self._own_text) == 1 else []
        # Failing that, one with Jetstream's fields is Jetstream's, the first of `SHAPES`.
        shortcuts.append(Shortcut(jetstream.EVENT, [*map(split, jetstream.PATHS), *few]))
        self._parser = Parser([*bare, *_under("payload", wrapped)], shortcuts)
        self._key_names = (*connect.KEY_NAMES, self._id_column)
        keys: list[Path] = [(name,) for name in self._key_names]
        self._key_parser = Parser([*keys, *_under("payload", keys)])

    def read(self, values: Column) -> Posts:
        draft = self._draft(len(values))
        self._read_values(values, np.arange(len(values)), draft, 0)
        return draft.finish()

    def ids_in_keys(self, keys: Column) -> Column:
        """The ids in keys like `{"id": 7}`. A bare key is no id: it is often the author's."""
        forms, bodies = framing.frame(keys)
        rows = ((forms == framing.DOCUMENT) | (forms == framing.FRAMED)).nonzero()[0]
        found, _ = self._key_parser.parse(bodies.take(rows), rows)
        found, draft = found["payload"].otherwise(found), self._draft(len(keys))
        for name in self._key_names:
            draft.set_id(found[name])
        return draft.finish().ids

    def _draft(self, count: int) -> Draft:
        return Draft(count, self._skip_retweets, self._id_column)

    def _read_values(self, values: Column, rows: Ints, draft: Draft, depth: int) -> None:
        forms, bodies = framing.frame(values)
        parsed = ((forms == framing.DOCUMENT) | (forms == framing.FRAMED)).nonzero()[0]
        broken: dict[int, int] = {}
        if len(parsed):
            found, broken = self._parser.parse(bodies.take(parsed), rows[parsed])
            self._read_json(found, draft, depth)
        if len(parsed) == len(values) and not broken:
            return

        for index, failure in zip(parsed[list(broken)].tolist(), broken.values(), strict=True):
            framed = forms[index] == framing.FRAMED
            forms[index] = (
                fates.CONFLUENT if framed else framing.settle(bodies[index] or b"", failure)
            )
        for index in (forms == framing.DOUBTFUL).nonzero()[0].tolist():
            forms[index] = framing.settle(bodies[index] or b"")
        decided = forms < framing.DOCUMENT
        draft.fates[rows[decided]] = forms[decided]
        written = (forms == framing.TEXT).nonzero()[0]
        if len(written):
            # Copied, so that merging them with other texts does not copy the whole batch.
            texts = joined(bodies.take(written))
            valid = ~not_utf8(texts)
            draft.fates[rows[written]] = fates.NOT_UTF8
            draft.set_texts(rows[written[valid]], texts.take(valid))

    def _read_json(self, found: Values, draft: Draft, depth: int) -> None:
        objects = found.where(found.are_objects())
        if objects is not found:
            draft.set_fate(found.where(found.are(NULL)), fates.TOMBSTONE)
            encoded = found.begin_with(b"{") & (depth < MAX_ENCODINGS)
            draft.set_text(found.where(found.are_strings() & ~encoded))
            if encoded.any():
                inner = found.where(encoded)
                self._read_values(inner.strings(), inner.rows, draft, depth + 1)
        if len(objects):
            self._read_objects(objects, draft, depth)
            self._read_named(objects, draft)

    def _read_objects(self, rest: Values, draft: Draft, depth: int) -> None:
        rest = self._offer(twitter, rest, draft, depth)
        if self._own_text and len(rest):
            own = rest.follow(self._own_text).are_strings()
            self._read_plain(rest.where(own), draft)
            if own.all():
                return
            rest = rest.where(~own)
        for shape in SHAPES:
            rest = self._offer(shape, rest, draft, depth)
        self._read_plain(rest, draft)

    def _offer(self, shape: Shape, messages: Values, draft: Draft, depth: int) -> Values:
        """Let a shape read the messages that are its own, and return the others."""
        if not len(messages) or not messages.have_any(shape.MARKS):
            return messages
        own = shape.matches(messages)
        if not own.any():
            return messages
        contents = shape.read(messages.where(own), draft)
        if contents is not None:
            draft.set_fate(contents, fates.NO_TEXT)
            self._read_json(contents, draft, depth)
        return messages.where(~own)

    def _read_plain(self, messages: Values, draft: Draft) -> None:
        if len(messages):
            plain.identify(messages, draft)
            if not self._text:
                draft.set_text(messages["text"])

    def _read_named(self, messages: Values, draft: Draft) -> None:
        """The fields that the user names overrule those of the shape."""
        if self._text:
            texts = messages.follow(self._text)
            fate = draft.fates[texts.rows]
            wanted = (texts.are_strings() & (fate != fates.DELETION)) | (fate == fates.NO_TEXT)
            draft.set_text(texts.where(wanted))
        if self._id:
            draft.set_id(messages.follow(self._id))
        if self._time:
            draft.set_time(messages.follow(self._time))
        if self._label:
            draft.set_label(messages.follow(self._label))
        for path in (RULE_TAGS, self._tag):
            if messages.have_any(path[:1]):
                draft.add_tags(messages.follow(path))


def _under(name: str, paths: list[Path]) -> list[Path]:
    return [(name, *path) for path in paths]
