"""What every algorithm on the fast features must do."""

import random
from functools import cache

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils.class_weight import compute_sample_weight

from stream_sentiment.columns import Column
from stream_sentiment.errors import InputError, SettingsError
from stream_sentiment.model.file import dump, parse
from stream_sentiment.model.table import score_histogram
from stream_sentiment.training.algorithms import ALGORITHMS, TrainSettings, train
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.evaluation import measure
from stream_sentiment.training.vectors import vectorize
from tests.model.tables import score

CUES = (["awful", "late 😡", "not good"], ["timetable", "tuesday"], ["lovely", "good", "not bad"])
each_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


def invented(count, classes=(0, 1, 2), seed=0):
    """A cue among filler words. One cue in four belongs to a class drawn afresh."""
    chance = random.Random(seed)
    labels, texts = chance.choices(classes, k=count), []
    for label in labels:
        cue = chance.choice(CUES[label if chance.random() < 0.75 else chance.choice(classes)])
        texts.append(" ".join(f"w{chance.randrange(300)}" for _ in range(6)) + f", {cue}")
    return Dataset(texts, np.array(labels))


@cache
def trained(algorithm, classes=(0, 1, 2)):
    return train(algorithm, invented(2000, classes))


@each_algorithm
@pytest.mark.parametrize("classes", [(0, 1, 2), (0, 2), (0, 1), (1, 2)])
def test_it_learns_with_calibrated_probabilities_of_the_classes_given(algorithm, classes):
    model, unseen = trained(algorithm, classes), invented(3000, classes, seed=1)
    probabilities = score(model, *unseen.texts).probabilities
    figures = measure(unseen.labels, probabilities)
    assert figures.accuracy > 0.78
    assert abs(probabilities.max(axis=1).mean() - figures.accuracy) < 0.06
    assert model.manifest.classes == (2 if classes == (0, 2) else 3)
    np.testing.assert_allclose(probabilities[:, classes].sum(axis=1), 1)


@each_algorithm
def test_the_same_data_gives_the_same_file(algorithm):
    data = dump(train(algorithm, invented(2000)))
    assert data == dump(trained(algorithm))
    assert parse(data, "test").name == trained(algorithm).name


@each_algorithm
def test_the_reference_histogram_is_that_of_new_posts(algorithm):
    model = trained(algorithm)
    fresh = score_histogram(score(model, *invented(3000, seed=1).texts).score)
    assert np.abs(np.cumsum(fresh) - np.cumsum(model.manifest.reference_histogram)).max() < 0.06


@each_algorithm
def test_two_posts_are_enough_and_give_no_language_gate(algorithm):
    model = train(algorithm, Dataset(["awful", "lovely"], np.array([0, 2])))
    scores = score(model, "awful", "lovely", "совсем другой язык")
    assert scores.score[0] < 0 < scores.score[1]
    assert scores.readable.all()


@each_algorithm
def test_a_rare_class_is_not_drowned(algorithm):
    data = invented(3000)
    skewed = data.take((data.labels != 0) | (np.arange(3000) % 10 == 0))
    unseen = invented(1000, seed=1)
    rare = unseen.take(unseen.labels == 0).texts
    plain, balanced = (
        score(train(algorithm, skewed, TrainSettings(balanced)), *rare).probabilities[:, 0].mean()
        for balanced in (False, True)
    )
    assert balanced > 1.5 * plain


@each_algorithm
def test_progress_runs_to_its_end(algorithm):
    calls = []
    train(algorithm, invented(100), progress=lambda *call: calls.append(call))
    assert [done for stage, done, _ in calls if stage == "Fitting"] == list(range(calls[-1][2] + 1))


@each_algorithm
@pytest.mark.parametrize(
    ("texts", "labels", "cause"),
    [
        ([], [], "no labelled posts"),
        (["a", "b"], [2, 2], "every post is labelled positive"),
        (["", " "], [0, 2], "no words"),
    ],
)
def test_data_that_teaches_nothing_is_refused(algorithm, texts, labels, cause):
    with pytest.raises(InputError, match=cause):
        train(algorithm, Dataset(texts, np.array(labels, np.int64)))


def test_an_unknown_algorithm_is_refused():
    with pytest.raises(SettingsError, match="lr, nb, svm"):
        train("forest", invented(10))


@pytest.mark.parametrize("classes", [(0, 1, 2), (0, 2)])
@pytest.mark.parametrize("balanced", [False, True])
def test_naive_bayes_agrees_with_scikit_learn(classes, balanced):
    data, unseen = invented(500, classes), invented(200, classes, seed=1)
    model = train("nb", data, TrainSettings(balanced))
    spec = model.manifest.features
    known, new = (
        vectorize(spec, spec.extract(Column.of_texts(each.texts)), model.keys)
        for each in (data, unseen)
    )
    row_weights = compute_sample_weight("balanced" if balanced else None, data.labels)
    theirs = MultinomialNB().fit(known, data.labels, row_weights).predict_proba(new)
    logits = score(model, *unseen.texts).logits[:, classes] * model.manifest.figures["temperature"]
    np.testing.assert_allclose(softmax(logits, axis=1), theirs, atol=1e-5)
