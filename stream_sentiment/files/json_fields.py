"""Finding the text in JSON that has no feed's shape, by the same names as in a table."""

import json
from contextlib import suppress
from dataclasses import replace

from stream_sentiment.columns import Column
from stream_sentiment.feeds.fates import NO_TEXT, POST
from stream_sentiment.feeds.paths import FieldPaths
from stream_sentiment.feeds.reader import FeedReader
from stream_sentiment.files.names import ID, TEXT

RECORDS_LOOKED_AT = 20


def with_usual_fields(fields: FieldPaths, first_batch: Column) -> FieldPaths:
    """`fields`, with `review` or the like as the text if no record at the start has another."""
    values = first_batch.take(slice(RECORDS_LOOKED_AT))
    if fields.text:
        return fields
    read = FeedReader(fields).read(values).fates
    if (read == POST).any():
        return fields
    for value in values.take(read == NO_TEXT).to_list():
        with suppress(ValueError, RecursionError):
            message = json.loads(value or b"")
            names = list(message) if isinstance(message, dict) else []
            text, post_id = TEXT.find(names), ID.find(names)
            if text is not None:
                usual_id = None if post_id is None else names[post_id]
                return replace(fields, text=names[text], id=fields.id or usual_id)
    return fields
