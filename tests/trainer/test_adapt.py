import numpy as np
import pytest

from stream_sentiment.columns import Column
from stream_sentiment.errors import InputError
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.file import dump, parse
from stream_sentiment.model.table import NEUTRAL
from stream_sentiment.training import holdout
from stream_sentiment.training.adapt import adapt
from stream_sentiment.training.algorithms import train
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.shares import share_offsets
from tests.trainer import world

FEED = world.posts(2000, seed=99)


def adapted(base, data, sample="random"):
    return adapt(base, data, [sample] * len(data))


def shares(labels):
    return np.bincount(labels, minlength=3) / len(labels)


@pytest.mark.parametrize("algorithm", ["lr", "nb"])
def test_it_learns_the_feed_and_keeps_words_that_no_label_has(algorithm):
    base, data = world.base(algorithm), world.posts(600, seed=1)
    unseen = ("horrible", "wondering", "lovely")
    data = data.take(np.array([not set(unseen) & set(text.split()) for text in data.texts]))
    model = parse(dump(adapted(base, data)), "a copy")

    assert world.accuracy(base, FEED) < 0.8 < 0.9 < world.accuracy(model, FEED)
    old_words = Dataset([f"bafo {word} degi lox" for word in unseen], np.arange(3))
    assert world.accuracy(model, old_words) == 1
    assert model.name.startswith(f"{algorithm}-")
    assert model.manifest.lineage["base"] == base.name
    assert model.name == adapted(base, data).name


def test_the_language_gate_is_inherited():
    base = resolve("lr")
    model = adapted(base, world.posts(40, seed=1))
    assert len(base.common_words) and np.array_equal(model.common_words, base.common_words)


def test_offsets_bring_the_counts_of_top_labels_to_the_labelled_shares():
    chance = np.random.default_rng(0)
    logits = chance.normal(size=(20_000, 3)) + np.log([0.65, 0.2, 0.15])
    labels = (logits + chance.gumbel(size=logits.shape)).argmax(axis=1)
    moved = logits + share_offsets(logits, labels)
    assert np.abs(shares(logits.argmax(axis=1)) - shares(labels)).max() > 0.1
    assert np.abs(shares(moved.argmax(axis=1)) - shares(labels)).max() < 0.02


def test_only_random_labels_set_the_class_balance():
    random, praise = world.posts(400, seed=1), world.posts(800, seed=2, shares=(0, 0, 1))
    both = Dataset(random.texts + praise.texts, np.append(random.labels, praise.labels))
    model = adapt(world.base(), both, ["random"] * 400 + ["uncertain"] * 800)
    assert np.abs(shares(world.predicted(model, FEED)) - shares(FEED.labels)).max() < 0.06


def test_corrections_are_not_taken_for_a_sample():
    base, pool = world.base(), world.posts(3000, seed=1)
    wrong = pool.take(world.predicted(base, pool) != pool.labels)
    assert world.accuracy(adapted(base, wrong, "correction"), FEED) > world.accuracy(base, FEED)
    assert world.accuracy(adapted(base, wrong, "random"), FEED) < world.accuracy(base, FEED)


@pytest.mark.parametrize("sample", ["random", "uncertain", "correction"])
@pytest.mark.parametrize("texts", [["snarv"], ["", "?!"], ["mulp"] * 3])
def test_a_few_labels_of_one_class_change_little(texts, sample):
    model = adapted(world.base(), Dataset(texts, np.zeros(len(texts), np.int64)), sample)
    assert world.accuracy(model, world.everyday(500, seed=5)) > 0.9


def test_a_two_class_model_gains_neutral_only_from_neutral_labels():
    general, data = world.everyday(600, seed=0), world.posts(500, seed=1)
    base = train("lr", general.take(general.labels != NEUTRAL))
    polar = adapted(base, data.take(data.labels != NEUTRAL))
    assert polar.manifest.classes == 2
    assert world.accuracy(polar, FEED.take(FEED.labels != NEUTRAL)) > 0.92
    assert world.accuracy(adapted(base, data), FEED) > 0.9


def test_the_reference_distribution_becomes_that_of_the_feed():
    model = adapted(world.base(), world.posts(600, seed=1, shares=(0.8, 0.1, 0.1)))
    feed = Column.of_texts(world.posts(2000, seed=2, shares=(0.8, 0.1, 0.1)).texts)
    below = np.mean(model.score(feed).score < -0.5)
    assert sum(model.manifest.reference_histogram[:5]) == pytest.approx(below, abs=0.08)
    assert sum(world.base().manifest.reference_histogram[:5]) < below - 0.3


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="not 'guess'"):
        adapted(world.base(), world.posts(5, seed=1), "guess")
    with pytest.raises(InputError, match="no labelled posts"):
        adapted(world.base(), world.posts(0, seed=1))


def test_copies_of_a_post_have_one_fingerprint():
    copies = [
        "Tea & cake at gate 12, not bad",
        "RT @anna: tea &amp; CAKE at gate 14... not bad!! https://example.org/x",
        "@bo Ｔｅａ & cake at  gate 12, not bad 🙂",
    ]
    assert len(set(holdout.fingerprints(copies))) == 1
    assert len(set(holdout.fingerprints([copies[0], "Tea at gate 12", "🙂", "😡", ""]))) == 5


def test_fingerprints_never_change():
    # Stored models name their training texts by them.
    assert holdout.fingerprints(["Tea and cake", "🙂"]).tolist() == [1357212091, 3644628856]


@pytest.mark.parametrize("seed", range(5))
def test_no_model_has_learnt_from_a_held_out_post(seed):
    chance, data = np.random.default_rng(seed), world.posts(400, seed)
    data = data.take(chance.integers(400, size=900))
    random, prints = chance.random(900) < 0.7, holdout.fingerprints(data.texts)
    earlier = data.take(np.arange(100))
    promoted = adapted(adapted(world.base(), earlier), world.posts(10, seed=50))

    training, held = holdout.divide(prints, random, [world.base(), promoted])
    held_texts = data.take(held).texts
    assert 30 < len(held) == len(set(held_texts))
    assert random[held].all()
    assert not set(held_texts) & {*data.take(training).texts, *earlier.texts}
    assert {*held_texts, *data.take(training).texts} == set(data.texts)


def test_more_labels_leave_the_held_out_ones_held_out():
    data = world.posts(20_000, seed=1)
    prints, random = holdout.fingerprints(data.texts), np.ones(20_000, bool)
    first = holdout.divide(prints[:500], random[:500], [world.base()])
    promoted = adapted(world.base(), data.take(first.training))
    later = holdout.divide(prints, random, [promoted])
    assert set(first.held_out) < set(later.held_out)
    assert len(later.held_out) == pytest.approx(5000, rel=0.05)
