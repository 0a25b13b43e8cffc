"""The columnar view of JSON, against walking the standard library's objects."""

import json
import random

import numpy as np

from stream_sentiment.columns import Column
from stream_sentiment.feeds.parsing import Parser

NAMES = ["a", "b", "é", "n" * 40, *(f"k{number}" for number in range(40))]
SCALARS = [None, True, False, 0, -1, -33, 200, -200, 70_000, 2**40, 2**64 - 1, 2**70, -(2**70), 0.5]
SCALARS += ["x" * size for size in (0, 1, 31, 32, 255, 256)] + ["é😍\n\0"]


def invent(chance, depth):
    roll = chance.random()
    if depth == 0 or roll < 0.3:
        return chance.choice(SCALARS)
    if roll < 0.5:
        return [invent(chance, depth - 1) for _ in range(chance.choice([0, 1, 3, 17]))]
    names = chance.sample(NAMES, chance.choice([0, 2, 20])) + chance.sample(NAMES[:3], 2)
    return {name: invent(chance, depth - 1) for name in names}


def walk(value, path):
    if not path:
        return [value]
    if path[0] == "*":
        items = value if isinstance(value, list) else []
        return [found for item in items for found in walk(item, path[1:])]
    if path[0].isdigit() and isinstance(value, list):
        value = {str(index): item for index, item in enumerate(value)}
    return walk(value.get(path[0]) if isinstance(value, dict) else None, path[1:])


def name_of(value):
    if value is None or value == "" or isinstance(value, list | dict):
        return None
    return (value if isinstance(value, str) else json.dumps(value)).encode()


def test_paths_lead_where_they_do_in_python():
    chance = random.Random(2)
    documents = [{name: invent(chance, 2) for name in NAMES[: n % 45]} for n in range(150)]
    documents += [{"a": "y" * 70_000, "b": list(range(70_000))}]
    paths = [(name,) for name in NAMES] + [("a", name) for name in NAMES]
    paths += [("b", "*"), ("b", "*", "a"), ("é", "2"), ("é", "0", "*"), ("é", "a", "1")]
    column = Column.of([json.dumps(document).encode() for document in documents])
    found, broken = Parser(paths).parse(column, np.arange(len(column)))
    assert not broken
    for path in paths:
        expected = [
            (row, value) for row, each in enumerate(documents) for value in walk(each, path)
        ]
        values = found.follow(path)
        assert values.rows.tolist() == [row for row, _ in expected]
        assert values.names().to_list() == [name_of(value) for _, value in expected]
        assert values.equal(b"x").tolist() == [value == "x" for _, value in expected]
