"""Runs the pipeline on a few messages, and gives the outcomes as `classify` prints them."""

import base64
import functools
import json
from pathlib import Path

import numpy as np

from stream_sentiment.columns import Column
from stream_sentiment.feeds.paths import FieldPaths
from stream_sentiment.model.catalog import resolve
from stream_sentiment.pipeline.lines import json_lines
from stream_sentiment.pipeline.messages import Messages
from stream_sentiment.pipeline.process import Pipeline
from stream_sentiment.pipeline.settings import PipelineSettings

RECORD_TIME = 1_700_000_000_000
ORIGIN_ID = "tweets-3-7"
GOOD = "The new update is great and I love it"
BAD = "The service was awful and I hate it"

CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "feeds" / "cases.jsonl").read_bytes().splitlines()
]


def case_value(case):
    if "value_base64" in case:
        return base64.b64decode(case["value_base64"])
    return case["value"] and case["value"].encode()


@functools.cache
def model():
    return resolve("lr")


@functools.cache
def pipeline(text=None, id=None, time=None, tag=None, include_text=True, **settings):
    fields = FieldPaths(text, id, time, tag)
    return Pipeline(model(), PipelineSettings(include_text, fields=fields, **settings))


def as_bytes(value):
    """Bytes and None as they are, a string as UTF-8, and anything else as JSON."""
    if value is None or isinstance(value, bytes):
        return value
    return (value if isinstance(value, str) else json.dumps(value)).encode()


def batch(values, keys=None):
    """All at one offset, so that a message's outcome does not depend on its place."""
    zeros = np.zeros(len(values), np.int64)
    keys = keys and Column.of([as_bytes(key) for key in keys])
    values = Column.of([as_bytes(value) for value in values])
    return Messages(values, zeros + RECORD_TIME, ["tweets-3-"], zeros, zeros + 7, keys)


def printed(outcomes):
    return [json.loads(line) for line in json_lines(outcomes).splitlines()]


def run(values, **settings):
    return printed(pipeline(**settings).process(batch(values)))


def one(value, **settings):
    (line,) = run([value], **settings)
    return line


def summary(line):
    """The text that was scored, or else the reason why none was."""
    if "error" in line:
        return "error " + line["error"].partition(":")[0]
    return "skipped " + line["skipped"] if "skipped" in line else line["text"]
