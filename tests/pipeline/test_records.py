import json
import random
import re
from collections import Counter, defaultdict
from decimal import Decimal
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import msgspec
import numpy as np
import pytest

from stream_sentiment.columns import Column
from stream_sentiment.feeds import fates
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.table import LABELS
from stream_sentiment.pipeline.distribution import Distribution
from stream_sentiment.pipeline.messages import Messages
from stream_sentiment.pipeline.settings import parse_tracked
from stream_sentiment.pipeline.verdicts import judge
from tests.pipeline.running import (
    BAD,
    CASES,
    GOOD,
    RECORD_TIME,
    batch,
    case_value,
    model,
    one,
    pipeline,
    printed,
    run,
    summary,
)

SPANISH = "Hoy hemos tenido un día horrible porque nadie quiso ayudarnos con el pedido"
WORDS = ["good", "bad", "love", "hate", "not", "the", "acme", "zenith", "day", "😍", "awful"]
TAGGING = {"tag": "brand", "tracked": parse_tracked(["acme", "zenith"])}


def validator(name):
    path = files("stream_sentiment.pipeline") / "schemas" / f"{name}.schema.json"
    schema = json.loads(path.read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def invented(chance, count, spread):
    return [
        {
            "text": " ".join(chance.choices(WORDS, k=chance.randrange(6))),
            "timestamp": RECORD_TIME - chance.randrange(spread),
            "brand": chance.choice([None, "acme", 'o"ther', ["é", "acme"]]),
        }
        for _ in range(count)
    ]


@pytest.mark.parametrize("include_text", [False, True])
def test_records_fit_their_schemas(include_text):
    values = [case_value(case) for case in CASES] + invented(random.Random(4), 50, 10**5)
    outcomes = pipeline(include_text=include_text, **TAGGING).process(batch(values))
    results, distributions = validator("result"), validator("distribution")
    for result in map(json.loads, outcomes.results.to_list()):
        results.validate(result)
        assert ("text" in result) == include_text
        assert not distributions.is_valid(result)
    assert outcomes.distributions
    for _, value in outcomes.distributions:
        distributions.validate(json.loads(value))
        assert msgspec.json.decode(value, type=Distribution).model == model().name


def test_a_result_has_the_models_figures():
    line = one({"id": 9, "text": BAD}, include_text=False)
    (expected,) = model().score(Column.of_texts([BAD])).probabilities
    assert line == {
        "type": "result",
        "id": "9",
        "label": "negative",
        "score": pytest.approx(expected[2] - expected[0], abs=4e-6),
        "probabilities": pytest.approx(dict(zip(LABELS, expected, strict=True)), abs=2e-6),
        "model": model().name,
        "timestamp": RECORD_TIME,
        "tags": [],
    }


def test_any_character_comes_back_as_it_went_in():
    text = "good " + "".join(map(chr, range(0x100))) + "\u2028😍"
    line = one({"id": text, "text": text, "brand": text}, tag="brand", language_gate=False)
    assert (line["id"], line["text"], line["tags"]) == (text, text, [text])


def test_origins_and_any_record_time():
    times, offsets = [-1, 0, 9, 10, 2**63 - 1, -(2**63)], [0, 9, 10, 2**62, 4, 5]
    values = Column.of([b"good"] * 5 + [b'{"id":"own","text":"good"}'])
    origins = np.array([0, 1, 0, 1, 0, 1])
    messages = Messages(values, np.array(times), ["a-0-", "é-1-"], origins, np.array(offsets))
    outcomes = pipeline().process(messages)
    ids = ["a-0-0", "é-1-9", "a-0-10", f"é-1-{2**62}", "a-0-4", "own"]
    assert [line["id"] for line in printed(outcomes)] == ids
    assert [line["timestamp"] for line in printed(outcomes)] == times
    assert [key.decode() for key in outcomes.ids.to_list()] == ids
    assert sum(json.loads(value)["count"] for _, value in outcomes.distributions) == 6


@pytest.mark.parametrize("spread", [1, 10**6, 10**11])
def test_distributions_add_up_to_a_recount_of_the_results(spread):
    chance, keys = random.Random(spread), []
    recount, summed, tallied = defaultdict(Counter), defaultdict(Counter), defaultdict(Counter)
    for size in (0, 1, 40, 1500):
        outcomes = pipeline(**TAGGING).process(batch(invented(chance, size, spread)))
        for value in outcomes.results.to_list():
            result = json.loads(value, parse_float=Decimal)
            counts = {"count": 1, result["label"]: 1, "sum": result["score"]}
            counts[min(int((result["score"] + 1) * 10), 19)] = 1
            for tag in [None, *result["tags"]]:
                recount[result["timestamp"] // 60_000 * 60_000, tag].update(counts)
        for key, value in outcomes.distributions:
            keys.append(key)
            record = json.loads(value, parse_float=Decimal)
            counts = {"count": record["count"], "sum": record["score_sum"], **record["labels"]}
            summed[record["window_start"], record["tag"]].update(
                counts | dict(enumerate(record["histogram"]))
            )
        for tag, tally in outcomes.tallies.items():
            counts = {"count": tally.count, "sum": Decimal(str(tally.score_sum))}
            counts |= dict(zip(LABELS, tally.labels, strict=True))
            tallied[tag].update(counts | dict(enumerate(tally.histogram)))
    assert summed == recount
    assert len(set(keys)) == len(keys)
    for (_, tag), counts in recount.items():
        tallied[tag].subtract(counts)
    assert len(tallied) == 5
    assert not any(count for counts in tallied.values() for count in counts.values())


def test_rounding_keeps_the_sum_and_stays_off_the_edges_of_bins():
    two = [(1 - p, 0, p) for p in np.linspace(0, 1, 41)]
    three = [(0.1, 0.9 - p, p) for p in np.linspace(0, 0.8, 9)]
    given = np.array([*two, *three, *np.random.default_rng(5).dirichlet([0.2] * 3, 2000)])
    scores = SimpleNamespace(probabilities=given, readable=np.ones(len(given), bool))
    texts = Column.of([b"a"] * len(given))
    verdicts = judge(SimpleNamespace(score=lambda _: scores), texts, True)
    rounded, score = verdicts.millionths[:, :3], verdicts.figures[:, 3]
    assert (rounded.sum(axis=1) == 10**6).all() and (rounded >= 0).all()
    assert not rounded[: len(two), 1].any()
    assert np.abs(rounded / 10**6 - given).max() <= 2e-6
    assert (verdicts.labels == given.argmax(axis=1)).all()
    exact = np.minimum((verdicts.millionths[:, 3] + 10**6) // 10**5, 19)
    assert (np.minimum(((score + 1) * 10).astype(int), 19) == exact).all()
    assert (np.histogram(score, 20, (-1, 1))[0] == np.bincount(exact)).all()


def test_extracted_texts_give_what_messages_give():
    rows = [("1", GOOD, "2016-08-10 19:40:03", "a"), ("", '{"text": 1} is good', "?", "")]
    rows += [("3", " ", "", "a"), ("4", SPANISH, "", ""), ("5", "a" * 100_001, "", "")]
    ids, texts, times, tags = (Column.of_texts(column) for column in zip(*rows, strict=True))
    outcomes = pipeline(**TAGGING).process_texts(batch(texts.to_list()), ids, times, tags)
    values = [dict(zip(("id", "text", "created_at", "brand"), row, strict=True)) for row in rows]
    assert printed(outcomes) == run(values, **TAGGING)
    assert (pipeline().judge(texts).fates == outcomes.fates).all()


def test_the_gate_goes_by_the_text_and_can_be_turned_off():
    values = [{"text": SPANISH, "lang": "en"}, {"text": GOOD, "lang": "tr"}, "meh", "😍😍"]
    assert [summary(line) for line in run(values)] == ["skipped language", GOOD, "meh", "😍😍"]
    assert summary(one(SPANISH, language_gate=False)) == SPANISH


def test_scores_line_up_with_the_scored_rows():
    outcomes = pipeline().process(batch([SPANISH, GOOD, None, "", BAD]))
    assert outcomes.scored.tolist() == [1, 4]
    assert outcomes.scores.score == pytest.approx(outcomes.score, abs=4e-6)
    assert outcomes.labels.tolist() == [2, 0]


def test_another_model_leaves_the_first_pipeline_as_it_was():
    other = pipeline().with_model(resolve("nb"))
    assert printed(other.process(batch([GOOD])))[0]["model"].startswith("nb-")
    assert one(GOOD)["model"].startswith("lr-")


def test_the_docs_list_every_reason_and_show_valid_records():
    docs = Path(__file__).parents[2] / "docs"
    listed = re.findall(r"^\| `(\w+)` \|", (docs / "input.md").read_text(), re.MULTILINE)
    assert {*listed} == {*fates.SKIPPED.values(), *(reason for reason, _ in fates.BROKEN.values())}
    shown = re.findall(r'^\{"type":.*', (docs / "output.md").read_text(), re.MULTILINE)
    for name, record in zip(("result", "distribution"), shown, strict=True):
        validator(name).validate(json.loads(record))
