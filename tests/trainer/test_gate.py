from functools import cache

import numpy as np
import pytest
from scipy.stats import ttest_rel

from stream_sentiment.training.adapt import adapt
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.gate import (
    MOST_REVERSED,
    SIGNIFICANCE,
    GateSettings,
    Rivals,
    brier,
    chance_of_gain,
    judge,
)
from tests.trainer import world

HELD_OUT = world.posts(150, seed=77)


def learnt(data):
    return adapt(world.base(), data, ["random"] * len(data))


@cache
def good(seed=1):
    return learnt(world.posts(450, seed))


def verdict(candidate, held_out=HELD_OUT, promoted=None, approved=None, rolled_back=(), **settings):
    promoted = promoted or world.base()
    rivals = Rivals(promoted, approved or promoted, rolled_back)
    return judge(candidate, rivals, held_out, GateSettings(**settings))


def test_a_real_gain_is_promoted_with_its_figures():
    found = verdict(good())
    assert found.outcome == "promoted"
    assert found.accuracies() == {
        "candidate": world.accuracy(good(), HELD_OUT),
        "promoted": world.accuracy(world.base(), HELD_OUT),
    }
    assert verdict(good(), auto_promote=False).outcome == "waiting"


def test_the_test_is_a_paired_t_test():
    chance = np.random.default_rng(0)
    labels, (new, old) = chance.integers(3, size=60), chance.dirichlet([1, 1, 1], (2, 60))
    expected = ttest_rel(brier(labels, new), brier(labels, old), alternative="less").pvalue
    assert chance_of_gain(labels, new, old) == pytest.approx(expected)
    assert chance_of_gain(labels, new, new) == 0.5


def test_a_lucky_gain_is_not_promoted():
    promoted, candidate = world.base(), good()
    right = [world.predicted(model, HELD_OUT) == HELD_OUT.labels for model in (promoted, candidate)]
    rows = [*np.flatnonzero(right[0] == right[1])[:60], *np.flatnonzero(right[0] < right[1])[:1]]
    # Posts with jargon would be a real gain, whichever label is on top.
    rows = [r for r in rows[:-1] if world.base_knows(HELD_OUT.texts[r])] + rows[-1:]
    found = verdict(candidate, HELD_OUT.take(np.array(rows)), min_held_out=20)
    assert found.accuracies()["candidate"] > found.accuracies()["promoted"]
    assert found.outcome == "refused"


def test_too_few_labels_wait_and_the_reason_says_how_many_more():
    found = verdict(good(), HELD_OUT.take(np.arange(40)))
    assert found.outcome == "waiting"
    assert "about 40 more randomly picked" in found.reason


@pytest.mark.parametrize("seed", range(20))
def test_poisoned_training_labels_are_refused(seed):
    data, held_out = world.posts(300, seed), world.posts(100, seed + 100)
    shuffled = Dataset(data.texts, np.random.default_rng(seed).permutation(data.labels))
    assert verdict(learnt(shuffled), held_out).outcome == "refused"
    assert verdict(learnt(world.flipped(data)), held_out).outcome == "refused"


@pytest.mark.parametrize(
    "poison",
    [lambda y: 2 - y, lambda y: (y + 1) % 3, lambda y: y * 0 + 2, lambda y: y * 0],
    ids=["flipped", "rotated", "all positive", "all negative"],
)
def test_a_flood_that_reaches_the_held_out_part_waits(poison):
    data = world.posts(450, seed=1)
    candidate = learnt(Dataset(data.texts, poison(data.labels)))
    found = verdict(candidate, Dataset(HELD_OUT.texts, poison(HELD_OUT.labels)))
    assert found.accuracies()["candidate"] > 0.9
    assert found.outcome == "waiting"
    assert "labels may be wrong" in found.reason


def test_a_flood_too_small_to_turn_the_candidate_round_waits_too():
    def tainted(data):
        return Dataset(data.texts, np.where(np.arange(len(data)) % 4, data.labels, 2 - data.labels))

    found = verdict(learnt(tainted(world.posts(450, seed=1))), tainted(HELD_OUT))
    assert found.figures["p"] < SIGNIFICANCE and found.figures["reversed"] < MOST_REVERSED
    assert found.outcome == "waiting"
    assert "the model was sure of" in found.reason


def test_labels_that_call_everything_neutral_wait():
    data, held_out = (Dataset(d.texts, d.labels * 0 + 1) for d in (world.posts(450, 1), HELD_OUT))
    assert "departs so far" in verdict(learnt(data), held_out).reason


def test_poison_given_in_small_steps_is_measured_from_the_last_approved_model():
    data = world.flipped(world.posts(450, seed=1))
    known = np.array([world.base_knows(text) for text in data.texts])
    nearly, candidate = learnt(data.take(known)), learnt(data)
    held_out = world.flipped(HELD_OUT)
    assert verdict(candidate, held_out, nearly).outcome == "promoted"
    assert verdict(candidate, held_out, nearly, approved=world.base()).outcome == "waiting"


def test_a_near_copy_of_a_rolled_back_model_is_refused_but_a_better_one_is_not():
    found = verdict(learnt(world.posts(450, seed=1).take(np.arange(449))), rolled_back=[good()])
    assert found.outcome == "refused"
    assert f"{good().name}, which was rolled back" in found.reason
    assert verdict(good(), rolled_back=[learnt(world.posts(30, seed=1))]).outcome == "promoted"
