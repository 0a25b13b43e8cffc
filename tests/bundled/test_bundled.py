"""What the models that ship with the package must get right."""

import json
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from recipes.bundle.sources import read_set
from stream_sentiment.columns import Column
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.table import LABELS
from stream_sentiment.training.evaluation import measure

LINES = Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]
CARD = (Path(__file__).parents[2] / "docs/model-card.md").read_text(encoding="utf-8")


def cases(key):
    return pytest.mark.parametrize("case", [case for case in CASES if key in case], ids=ascii)


@pytest.fixture(scope="module", params=["lr", "nb"])
def model(request):
    return resolve(request.param)


def score(model, *texts):
    return model.score(Column.of_texts(texts))


@cases("same")
def test_the_way_of_typing_does_not_change_the_result(model, case):
    first, second = score(model, *case["same"]).probabilities
    np.testing.assert_array_equal(first, second)


@cases("lower")
def test_the_more_positive_text_scores_higher(model, case):
    lower, higher = score(model, case["lower"], case["higher"]).score
    assert lower < higher


@cases("label")
def test_plain_posts_get_their_label(model, case):
    scores = score(model, case["text"])
    assert LABELS[scores.probabilities.argmax()] == case["label"]
    assert scores.readable.all()


@pytest.mark.parametrize(
    ("terms", "label"),
    [
        ("🥰 😍 😊 🥳 👍 ❤ exquisite delightful splendid", "positive"),
        ("🤬 🤮 😡 😞 👎 💔 abysmal loathsome deplorable", "negative"),
    ],
)
def test_emoji_and_rare_words_carry_sentiment(model, terms, label):
    guessed = score(model, *terms.split()).probabilities.argmax(axis=1)
    assert [LABELS[index] for index in guessed] == [label] * len(guessed)


def test_it_has_a_language_gate_and_a_drift_reference(model):
    readable = score(model, "the train was late again", "el tren llegó tarde otra vez hoy").readable
    assert readable.tolist() == [True, False]
    assert sum(model.manifest.reference_histogram) == pytest.approx(1, abs=1e-3)


def test_together_they_are_under_ten_megabytes():
    folder = files("stream_sentiment.model") / "bundled"
    assert sum(len((folder / f"{name}.npz").read_bytes()) for name in ("lr", "nb")) < 10_000_000


def stated(table, name):
    """A model's row in one of the model card's tables, by test set."""
    rows = CARD[CARD.index(f"| {table} |") :].splitlines()
    own = next(row for row in rows if row.startswith(f"| `{name}` |"))
    sets, values = (row.strip("| ").split(" | ")[1:] for row in (rows[0], own))
    return dict(zip(sets, map(float, values), strict=True))


@pytest.mark.parametrize("test_set", ["tweeteval.test", "airline.test", "vadertweets.test"])
def test_it_is_as_accurate_as_the_model_card_says(public_data, model, test_set):
    posts, name = read_set(public_data, test_set), model.manifest.algorithm
    figures = measure(posts.labels, score(model, *posts.texts).probabilities)
    for table, measured in [
        ("Macro recall, %", figures.macro_recall),
        ("Calibration error, points", figures.calibration_error),
    ]:
        assert 100 * measured == pytest.approx(stated(table, name)[test_set], abs=0.06)


@pytest.mark.parametrize(
    ("name", "test_set", "least_recall", "most_calibration_error"),
    [
        ("lr", "tweeteval.test", 0.665, 0.05),
        ("lr", "airline.test", 0.72, 1),
        ("lr", "vadertweets.test", 0.75, 1),
        ("nb", "tweeteval.test", 0.62, 1),
    ],
)
def test_no_build_ships_below_these_figures(
    public_data, name, test_set, least_recall, most_calibration_error
):
    posts = read_set(public_data, test_set)
    figures = measure(posts.labels, score(resolve(name), *posts.texts).probabilities)
    assert figures.macro_recall >= least_recall
    assert figures.calibration_error <= most_calibration_error


def test_the_model_card_describes_this_build(model):
    assert f"`{model.name}`" in CARD
