"""The commands of docs/textbook.md give its values."""

import csv
import io
import re

import pytest

from tests.text.nltk_data import use_nltk_data
from tests.training.commands import json_of, output_of


@pytest.fixture(autouse=True)
def corpora(public_data, monkeypatch):
    use_nltk_data(monkeypatch, public_data / "nltk_data")


def test_twitter_samples(tmp_path, public_data):
    lr, nb = tmp_path / "lr", tmp_path / "nb"
    shown = output_of("train", "twitter_samples:train", "--algorithm=frequency-lr", "--output", lr)
    assert "9,082 tokens; 11,334 (token, class) pairs" in shown
    assert "[1, 3020, 61]" in shown
    assert "0.24215535 at step 1,500" in shown
    assert "[7.251695e-08, 5.239099e-04, -5.551732e-04]" in shown
    output_of("train", "twitter_samples:train", "--algorithm=multinomial-nb", "--output", nb)

    def both(figure, source):
        found = json_of("evaluate", source, "--model", lr, "--model", nb)
        return [each[figure] for each in found["models"]]

    assert both("accuracy", "twitter_samples:test") == [0.995, 0.994]
    recalls = both("macro_recall", public_data / "tweeteval.test.jsonl")
    assert [round(recall, 3) for recall in recalls] == [0.425, 0.421]
    table = output_of("classify", "twitter_samples:test", "--output-format=csv")
    rows = csv.DictReader(io.StringIO(table, newline=""))
    frowns = [(bool(re.search(r":-?\(", row["text"])), row["label"]) for row in rows]
    assert sum(frown == (label == "negative") for frown, label in frowns) == 1992
    bare = re.sub(r"[:;]-?[()DPp]+", " ", table)
    shown = output_of("evaluate", "-", "--model", lr, "--model", nb, stdin=bare)
    assert re.search(r"Accuracy +70\.1% +75\.2%", shown)


def test_movie_reviews():
    found = json_of(
        *("evaluate", "movie_reviews", "--tokenizer", "whitespace"),
        *("--algorithm", "multinomial-nb", "--algorithm", "binarized-nb"),
    )
    assert [each["accuracy"] for each in found["models"]] == [0.815, 0.829]
