"""Shadow scoring, drift and review: what a worker tells about its model."""

import json
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from stream_sentiment.columns import Column
from stream_sentiment.pipeline.messages import Messages
from stream_sentiment.pipeline.process import Pipeline
from stream_sentiment.trainer.messages import BrokenLabel, Message, read_label
from stream_sentiment.worker.drift import Drift
from stream_sentiment.worker.review import Reviewer
from stream_sentiment.worker.shadow import Shadow
from tests.trainer import world


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def outcomes(texts):
    """A broken message comes first, so that rows of the batch and of the posts differ."""
    posts = [json.dumps({"id": f"p{row}", "text": text}) for row, text in enumerate(texts)]
    return Pipeline(world.base()).process(Messages.numbered(Column.of_texts(["{", *posts]), 0))


def test_a_shadow_counts_the_posts_that_it_labels_alike():
    data, base = world.everyday(300, seed=1), world.base()
    mirror = replace(base, weights=base.weights[:, ::-1], bias=base.bias[::-1])
    neutral = np.count_nonzero(world.predicted(base, data) == 1)
    assert Shadow(base).agreements(outcomes(data.texts)) == 300
    assert 0 < Shadow(mirror).agreements(outcomes(data.texts)) == neutral < 300
    assert Shadow(base).agreements(outcomes([])) == 0


def test_drift_rises_with_a_new_topic_and_falls_when_it_has_passed():
    clock = Clock()
    drift, usual = Drift(world.base(), clock), outcomes(world.everyday(2500, seed=1).texts)
    drift.add(outcomes([]))
    drift.add(outcomes(["snarv"] * 199))
    assert math.isnan(drift.unknown_word_ratio) and math.isnan(drift.score_distance)

    for batch, unknown, nearest, farthest in (
        (usual, 0, 0, 0.15),
        (outcomes(world.posts(2500, seed=1, jargon=1).texts), 1 / 6, 0.5, 1),
        (usual, 0, 0, 0.15),
    ):
        clock.now += 400
        drift.add(batch)
        assert drift.unknown_word_ratio == pytest.approx(unknown)
        assert nearest < drift.score_distance < farthest


def test_a_quiet_feed_keeps_enough_old_posts_to_measure():
    clock = Clock()
    drift, batch = Drift(world.base(), clock), outcomes(["great snarv"] * 10)
    for _ in range(20):
        clock.now += 3600
        drift.add(batch)
    assert drift.unknown_word_ratio == 0.5


def test_review_keeps_to_its_rate_and_saves_up_one_minute_at_most():
    clock, picked = Clock(), Counter()
    reviewer, batch = Reviewer(10, clock, seed=0), outcomes(world.posts(3000, seed=1).texts)
    clock.now += 3600
    for _ in range(301):
        samples = Counter(json.loads(value)["sample"] for _, value in reviewer.pick(batch))
        assert samples == +Counter(reviewer.picked)
        picked += samples
        clock.now += 2.001
    assert picked == {"random": 55, "uncertain": 55}
    assert reviewer.pick(outcomes([])) == []


def test_random_picks_are_even_and_uncertain_ones_are_the_least_certain():
    texts = world.posts(40, seed=1).texts
    batch, counts = outcomes(texts), Counter()
    ranked = np.sort(world.base().score(Column.of_texts(texts)).probabilities)
    by_margin = [f"p{row}".encode() for row in np.argsort(ranked[:, 2] - ranked[:, 1])]
    for seed in range(1200):
        (random, _), (uncertain, _) = Reviewer(2, seed=seed).pick(batch)
        assert uncertain == next(key for key in by_margin if key != random)
        counts[random] += 1
    assert len(counts) == 40 and max(counts.values()) < 55


def test_copies_of_an_uncertain_post_are_asked_about_once():
    clock = Clock()
    reviewer, batch = Reviewer(10, clock), outcomes(["great awful"] * 50)
    batch.scores.probabilities[:] = 0.4, 0.2, 0.4
    asked = 0
    for _ in range(3):
        reviewer.pick(batch)
        asked += reviewer.picked["uncertain"]
        clock.now += 60
    assert asked == 1


def test_a_request_is_a_label_once_it_is_filled_in_and_not_before():
    text = 'a "great"\nday \U0001f642'
    ((key, value),) = Reviewer(2).pick(outcomes([text]))
    with pytest.raises(BrokenLabel, match="no_label"):
        read_label(key.decode(), value, {})
    filled = value.replace(b'"label":null', b'"label":"positive"')
    assert read_label("", filled, {}) == Message("p0", text, 2, "random")
