import os
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from stream_sentiment.columns import Column
from stream_sentiment.errors import ModelError
from stream_sentiment.model.explain import explain
from stream_sentiment.model.lookup import find_many
from stream_sentiment.model.manifest import FeatureSpec
from stream_sentiment.model.table import find_keys
from stream_sentiment.text.features import term_keys
from stream_sentiment.training.vectors import vectorize
from tests.model.tables import model_of, random_model, score

SPECS = [
    FeatureSpec(scaling="sqrt"),
    FeatureSpec(),
    FeatureSpec("classic", "once", stop_words=("not",)),
    FeatureSpec("whitespace"),
]


def posts(count, seed=0):
    chance = random.Random(seed)
    words = ["not", "😡", ":)", ",", "@ann", "Café", *(f"w{number}" for number in range(60))]
    return [" ".join(chance.choices(words, k=chance.randrange(15))) for _ in range(count)]


def test_a_worked_example():
    weights = {"good": (0, 0, 2), "late": (1, 0, 0)}
    model = model_of(weights, (0, 0.5, 0), features=FeatureSpec(scaling="sqrt"))
    scores = score(model, "Good, good unheard", "")
    assert scores.logits.tolist() == [[0, 0.5, 2], [0, 0.5, 0]]
    np.testing.assert_allclose(scores.probabilities, softmax(scores.logits, axis=1))
    assert (scores.words.tolist(), scores.unknown_words.tolist()) == ([3, 0], [1, 0])


def test_two_classes_leave_neutral_out():
    scores = score(model_of({"good": (-1, 0, 1)}, classes=2), "good", "other")
    np.testing.assert_allclose(scores.probabilities, [[0.1192, 0, 0.8808], [0.5, 0, 0.5]], 1e-3)


def test_huge_logits_still_give_probabilities():
    assert score(model_of({"good": (0, 0, 1e20)}), "good").probabilities.tolist() == [[0, 0, 1]]


@pytest.mark.parametrize("spec", SPECS, ids=repr)
def test_fuzz_scores_matrices_and_explanations_agree(spec):
    model, texts = random_model(posts(40), spec), posts(200, seed=1)
    features = spec.extract(Column.of_texts(texts))
    table = dict(zip(model.keys.tolist(), model.weights.astype(float), strict=True))
    expected = []
    for end, length in zip(features.ends, features.lengths, strict=True):
        keys = [*features.singles[end - length : end], *features.pairs[end - length : end]]
        total = sum((table.get(int(key), 0) for key in keys), np.zeros(3))
        expected.append(model.bias + total / max(length, 1) ** (0.5 * (spec.scaling == "sqrt")))
    explained = [explain(model, text) for text in texts]
    for logits in (
        score(model, *texts).logits,
        vectorize(spec, features, model.keys) @ model.weights + model.bias,
        [np.sum([e.bias, *(term.contributions for term in e.terms)], axis=0) for e in explained],
    ):
        np.testing.assert_allclose(logits, expected, atol=1e-9)


def test_an_explanation_names_its_terms_strongest_first():
    terms = explain(random_model(["not good @ann"]), "Not good @bob").terms
    assert {term.text for term in terms} == {
        *("not", "NOT good", "@user", "<start> not", "not good", "good @user")
    }
    spreads = [np.ptp(term.contributions) for term in terms]
    assert spreads == sorted(spreads, reverse=True)


def test_fuzz_a_score_does_not_depend_on_its_batch():
    model, texts = random_model(posts(100)), posts(2500, seed=1)
    alone = [score(model, text) for text in texts]
    for field, together in enumerate(score(model, *texts)):
        assert np.array_equal(together, np.concatenate([each[field] for each in alone]))


def test_fuzz_no_texts_null_texts_and_no_weights():
    assert score(model_of({}), *[]).probabilities.shape == (0, 3)
    assert model_of({}, (1, 2, 3)).score(Column.of([None, b"a"])).logits.tolist() == [[1, 2, 3]] * 2


@pytest.mark.parametrize("size", [0, 1, 2, 7, 100, 100_000])
def test_fuzz_each_key_finds_its_own_row_and_no_other_key_finds_one(size):
    keys = term_keys([f"w{number}" for number in range(size + 50_000)])
    known = np.sort(keys[:size])
    found = find_many(known, keys)
    assert np.array_equal(known[found[:size]], keys[:size])
    assert (found[size:] == -1).all()
    assert np.array_equal(found, find_keys(known, keys))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"weights": [[0, np.nan, 0], [0, 0, 0]]}, "NaN"),
        ({"bias": [0, 0, np.inf]}, "infinite"),
        ({"weights": np.zeros((2, 2))}, "shape of the weights"),
        ({"keys": [1 << 20, 1 << 20]}, "distinct"),
    ],
)
def test_a_faulty_table_is_refused(change, cause):
    with pytest.raises(ModelError, match=cause):
        replace(model_of({"a": (1, 0, 0), "b": (0, 0, 1)}), **change)


def test_the_name_follows_the_content():
    names = [model_of({"a": (weight, 0, 0)}).name for weight in (1, 1, 2)]
    assert names[0] == names[1] != names[2]
    assert names[0].startswith("hand-")


def test_the_kernels_stay_within_bounds(tmp_path):
    tests = Path(__file__).parents[1]
    files = ["text/test_tokenizer.py", "model/test_table.py", "training/test_descent.py"]
    chosen = "test_fuzz and not classic"
    command = [sys.executable, "-m", "pytest", "-q", "-k", chosen, *(tests / f for f in files)]
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    run = subprocess.run(command, env=checked, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
