"""The Python API."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from stream_sentiment import Classifier, StreamSentimentError
from stream_sentiment.cli.main import cli

GOOD, BAD = "I love this café 😍", "This is awful and I hate it"
FRENCH = "Nous sommes allés chercher les enfants après leur journée chez leurs grands-parents"


@pytest.fixture(scope="module")
def classifier():
    return Classifier.load("lr")


def test_it_gives_what_the_command_prints(classifier):
    texts = [GOOD, BAD, FRENCH, " ", "so good " * 9000]
    printed = CliRunner().invoke(cli, ["classify", *(f"--text={text}" for text in texts)]).stdout
    lines = [json.loads(line) for line in printed.splitlines()]
    for line, text, result in zip(lines, texts, classifier.classify(texts), strict=True):
        assert result == classifier.classify(text)
        for name in ("label", "score", "probabilities", "skipped"):
            assert getattr(result, name) == line.get(name)


def test_results_are_a_sequence_and_also_columns(classifier):
    results = classifier.classify(text for text in [GOOD, FRENCH, BAD] * 1000)
    assert results.labels == ["positive", None, "negative"] * 1000
    assert [result.label for result in results] == results.labels
    assert results[-1] == results[2] == results[1:][1]
    assert results.scores[0] == results[0].score
    assert results.probabilities[2].tolist() == list(results[2].probabilities.values())
    assert np.isnan(results.scores).tolist() == (~results.scored).tolist()
    assert classifier.classify([]) == []


def test_odd_texts_do_not_disturb_their_neighbours(classifier):
    texts = np.array([None, float("nan"), "x" * 100_001, f"{GOOD} \ud83d", np.str_(BAD)], object)
    outcomes = [result.skipped or result.label for result in classifier.classify(texts)]
    assert outcomes == ["empty", "empty", "text_too_long", "positive", "negative"]


@pytest.mark.parametrize("wrong", [b"hi", [b"hi"], [5], [["hi"]], {"text": "hi"}, np.eye(2), None])
def test_what_is_no_text_is_refused(classifier, wrong):
    with pytest.raises(TypeError):
        classifier.classify(wrong)


def test_loading(tmp_path):
    assert Classifier.load("nb", language_gate=False).classify(FRENCH).skipped is None
    with pytest.raises(StreamSentimentError, match="no model"):
        Classifier.load(tmp_path / "missing.npz")


def test_explain_puts_the_strongest_term_first(classifier):
    assert "awful" in classifier.explain("the soup was awful").terms[0].text


def test_threads_may_share_a_classifier(classifier):
    batches = [[f"{text} {n}" for n in range(3000)] for text in (GOOD, BAD) * 4]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(classifier.classify, batches)) == list(
            map(classifier.classify, batches)
        )


def test_the_manuals_example_runs(capsys):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    exec(page.split("```python")[1].split("```")[0], {})
    assert "NOT good" in capsys.readouterr().out
