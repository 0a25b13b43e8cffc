import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold

from stream_sentiment.errors import InputError
from stream_sentiment.training.evaluation import measure
from stream_sentiment.training.splits import Split


@pytest.mark.parametrize("seed", range(12))
def test_the_figures_agree_with_scikit_learn(seed):
    chance = np.random.default_rng(seed)
    labels = chance.choice([[0, 1, 2], [0, 2], [1]][seed % 3], 60)
    probabilities = chance.dirichlet([1, 1, 1], 60) * [1, seed % 2, 1]
    said, present = probabilities.argmax(axis=1), np.unique(labels)
    figures = measure(labels, probabilities)
    macro = {"labels": present, "average": "macro", "zero_division": 0}
    assert figures.accuracy == metrics.accuracy_score(labels, said)
    assert figures.macro_recall == pytest.approx(metrics.recall_score(labels, said, **macro))
    assert figures.macro_f1 == pytest.approx(metrics.f1_score(labels, said, **macro))
    assert figures.confusion == metrics.confusion_matrix(labels, said, labels=[0, 1, 2]).tolist()


def test_share_and_calibration_error_of_a_small_case():
    probabilities = np.array([[1, 0, 0], [0.9, 0.1, 0], [0.65, 0.35, 0], [0.2, 0.15, 0.65]])
    figures = measure(np.array([0, 0, 1, 2]), probabilities)
    assert figures.share_error == pytest.approx((0.25 + 0.25 + 0) / 3)
    assert figures.calibration_error == pytest.approx(((1 - 0.95) + (0.65 - 0.5)) / 2)
    negative, neutral, _ = figures.classes.values()
    assert (negative.precision, negative.recall, negative.f1) == pytest.approx((2 / 3, 1, 0.8))
    assert (neutral.precision, neutral.recall, neutral.predicted_share) == (None, 0, 0)


def test_folds_are_consecutive_blocks_of_each_class():
    labels = np.random.default_rng(0).permutation([0] * 20 + [2] * 35)
    expected = [held.tolist() for _, held in StratifiedKFold(5).split(labels, labels)]
    assert [np.flatnonzero(held).tolist() for held in Split(5).held_out(labels)] == expected


def test_shuffled_folds_hold_out_each_post_once_and_follow_the_seed():
    labels = np.array([0] * 23 + [1] * 7)
    first, again, other = (np.array(Split(4, None, seed).held_out(labels)) for seed in (0, 0, 1))
    assert first.sum(axis=0).tolist() == [1] * 30
    assert (first == again).all() and (first != other).any()


def test_a_hold_out_is_the_end_of_each_class():
    (held,) = Split(hold_out=0.25).held_out(np.array([0, 2, 0, 0, 0, 2, 2, 2]))
    assert np.flatnonzero(held).tolist() == [4, 7]


@pytest.mark.parametrize("split", [Split(3), Split(10**30), Split(hold_out=0.1), Split(2, 0.9)])
def test_a_class_that_is_too_small_to_divide_is_named(split):
    with pytest.raises(InputError, match=r"too few negative posts \(2\)"):
        split.held_out(np.array([0] * 2 + [2] * 50))
