"""No message raises, and none changes the outcome of another."""

import json
import random

import pytest

from benchmarks import messages
from stream_sentiment.feeds import parsing
from stream_sentiment.pipeline.settings import parse_tracked
from tests.pipeline.running import CASES, GOOD, batch, case_value, pipeline, printed, run

VALUES = [case_value(case) for case in CASES]
DEMANDING = {
    "text": "data.text",
    "id": "a.0",
    "time": "id",
    "tag": "data.*.id",
    "skip_retweets": True,
}
SETTINGS = [{}, {"text": "content"}, DEMANDING | {"tracked": parse_tracked(["it=it,new update,é"])}]
SPLINTERS = [
    b'"',
    b"{",
    b"}",
    b"[",
    b"]",
    b",",
    b":",
    b"\\",
    b"\n",
    b"}\n{",
    b"\0",
    b"\xff",
    b"\xf0",
]
SPLINTERS += [b"\\ud83d", b"<", b"&#", b"&#xD83D;", b"9" * 30, b"e999", b" "]
ODD = [None, True, 7, -1.5, 2**80, "", "d", "update", "{", '{"text":"good"}', [], {}, [{}], [[""]]]


def splintered(chance):
    value = bytearray(chance.choice(VALUES) or b"")
    for _ in range(chance.choice([1, 1, 3])):
        at = chance.randint(0, len(value))
        value[at : at + chance.choice([0, 0, 1, 10, 1000])] = chance.choice([b"", *SPLINTERS])
    return bytes(value)


def objects_in(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    own = [value] if isinstance(value, dict) and value else []
    return own + [found for each in inner for found in objects_in(each)]


def grafted(chance):
    """Valid JSON in which one shape has fields of another, or fields of the wrong type."""
    sound = [c["value"] for c in CASES[:-6] if (c.get("value") or "").startswith("{")]
    document, donor = (json.loads(chance.choice(sound)) for _ in range(2))
    for _ in range(chance.choice([1, 2, 4])):
        target = chance.choice(objects_in(document))
        name, value = chance.choice(list(chance.choice(objects_in(donor)).items()))
        if chance.random() < 0.5:
            name, value = chance.choice(list(target)), chance.choice(ODD)
        target[name] = json.loads(json.dumps(value))
    return json.dumps(document).encode()


def check_independent(values, chance, settings):
    alone = {value: run([value], **settings)[0] for value in values}
    for size in (len(values), 70, 3):
        order = chance.sample(values, min(size, len(values)))
        outcomes = pipeline(**settings).process(batch(order, keys=order[::-1]))
        assert printed(outcomes) == [alone[value] for value in order]
        rows = [*outcomes.scored, *(letter.row for letter in outcomes.dead)]
        rows += [row for skipped in outcomes.skipped.values() for row in skipped]
        assert sorted(rows) == list(range(len(order)))
        assert len(outcomes.deletions) == len(outcomes.deletion_rows)
        assert all(GOOD not in name for name in outcomes.fields_seen)


def test_the_cases_in_any_order():
    for seed in range(10):
        check_independent(VALUES, random.Random(seed), {})


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("damage", [splintered, grafted])
def test_damaged_messages(damage, settings):
    chance = random.Random(3)
    check_independent([damage(chance) for _ in range(1200)] + VALUES, chance, settings)


@pytest.mark.parametrize(
    "halves",
    [
        (b'{"text":"a}', b'{b"}'),
        (b'{"text":"a","b":"}', b'{"}'),
        (b'{"text":"a","b":[{}', b"{}]}"),
        (b'{"text":"a","b":"', b'"}'),
    ],
)
def test_two_halves_do_not_make_up_for_a_double(halves):
    lines = run([*halves, b'{"text":"a"}\n{"text":"b"}', {"text": "good"}])
    assert ["error" in line for line in lines] == [True, True, True, False]


@pytest.mark.parametrize("fields", [b'"text":"good"', b'"did":"a","time_us":1'])
def test_a_fault_in_a_field_that_is_not_needed_counts_the_same_among_any_neighbours(fields):
    value = b'{%s,"kind":"\xff","data":1e999}' % fields
    assert run([{"limit": {}}, value])[1] == run([value])[0]


@pytest.mark.parametrize("shape", sorted(set(messages.SHAPES) - {"plain-text"}))
def test_sound_messages_are_parsed_once(shape, monkeypatch):
    parsed, pack = [], parsing._pack
    monkeypatch.setattr(parsing, "_pack", lambda tries, n: parsed.append(n) or pack(tries, n))
    values = messages.make(shape, [GOOD], 1000)
    pipeline().process(batch(values))
    documents = sum(value.startswith(b"{") + (b'"payload":"{' in value) for value in values)
    # Each of two shortcuts may be tried on one group in vain, and again inside strings.
    assert documents <= sum(parsed) <= documents + 4 * parsing.GROUP
