import doctest
import json
import math
from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from stream_sentiment.columns import Column
from stream_sentiment.errors import InputError, SettingsError
from stream_sentiment.model.file import save
from stream_sentiment.model.table import LABELS, score_histogram
from stream_sentiment.training.dataset import Dataset
from stream_sentiment.training.textbook import bayes
from stream_sentiment.training.textbook.algorithms import ALGORITHMS, train_textbook
from stream_sentiment.training.textbook.settings import TextbookSettings
from stream_sentiment.training.textbook.stop_words import read_stop_words
from tests import clients
from tests.processes import worker
from tests.text.nltk_data import use_nltk_data
from tests.text.plain_nltk import plain_tokens
from tests.training.commands import invented, output_of

TWO = {"negative": 40, "positive": 60}
THREE = {"negative": 40, "neutral": 30, "positive": 60}
UNSEEN = [text + " zeppelin" for text, _ in invented(THREE, seed=1)] + ["", "zeppelin"]


def dataset(posts):
    return Dataset([text for text, _ in posts], np.array([LABELS.index(c) for _, c in posts]))


def trained(algorithm, data, **settings):
    return train_textbook(algorithm, data, TextbookSettings(stop_words="none", **settings))


def probabilities(model, texts):
    return model.score(Column.of_texts(texts)).probabilities


def tokens(text):
    return plain_tokens(text, ())


def test_the_worked_example_in_the_docstring():
    assert doctest.testmod(bayes) == (0, 5)


def test_the_worked_example_through_the_commands(tmp_path):
    rows = "text,label\nChinese Beijing Chinese,c\nChinese Chinese Shanghai,c\nChinese Macao,c\n"
    output_of(
        *("train", "-", "--algorithm", "multinomial-nb", "--tokenizer", "whitespace"),
        *("--label-map", "c=positive,j=negative", "--output", tmp_path / "m"),
        stdin=rows + "Tokyo Japan Chinese,j\n",
    )
    lines = output_of(
        *("classify", "--model", tmp_path / "m", "--explain"),
        *("--text", "Chinese", "--text", "Chinese Chinese Chinese Tokyo Japan"),
    )
    word, post = map(json.loads, lines.splitlines())
    (term,), logits = word["explanation"]["terms"], post["explanation"]["logits"]
    assert np.exp([term["positive"], term["negative"]]) == pytest.approx([3 / 7, 2 / 9], 1e-5)
    assert np.exp([logits["positive"], logits["negative"]]).round(4).tolist() == [0.0003, 0.0001]
    assert post["label"] == "positive"


@pytest.mark.parametrize("counts", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize("cap", [None, 12])
@pytest.mark.parametrize(
    ("algorithm", "binary", "theirs", "within"),
    [
        ("multinomial-nb", False, MultinomialNB(), 1e-5),
        ("binarized-nb", True, MultinomialNB(), 1e-5),
        ("sparse-lr", True, LogisticRegression(), 1e-3),
    ],
)
def test_the_table_agrees_with_scikit_learn(algorithm, binary, theirs, within, cap, counts):
    data = dataset(invented(counts))
    common = Counter(word for text in data.texts for word in tokens(text)).most_common(cap)
    words = CountVectorizer(analyzer=tokens, binary=binary, vocabulary=[w for w, _ in common])
    theirs.fit(words.transform(data.texts), data.labels)
    model = trained(algorithm, data, vocabulary_size=cap)
    assert (model.manifest.classes, len(model.keys)) == (len(counts), len(common))
    expected = theirs.predict_proba(words.transform(UNSEEN))
    assert probabilities(model, UNSEEN)[:, theirs.classes_] == pytest.approx(expected, abs=within)


@pytest.mark.parametrize("distinct", [False, True])
def test_frequency_lr_agrees_with_the_plain_arithmetic(distinct):
    posts = invented(TWO)
    counts = Counter((word, label) for text, label in posts for word in tokens(text))

    def features(text):
        words = set(tokens(text)) if distinct else tokens(text)
        return [1, *(sum(counts[word, c] for word in words) for c in ("positive", "negative"))]

    x = np.array([features(text) for text, _ in posts])
    y = np.array([label == "positive" for _, label in posts])
    theta, costs = np.zeros(3), []
    for _ in range(50):
        h = 1 / (1 + np.exp(-x @ theta))
        costs.append(-np.mean(y * np.log(h) + ~y * np.log(1 - h)))
        theta -= 1e-5 * x.T @ (h - y) / len(y)

    model = trained("frequency-lr", dataset(posts), distinct=distinct, learning_rate=1e-5, steps=50)
    figures = model.manifest.figures
    assert figures["first_features"] == x[0].tolist()
    assert figures["theta"] == pytest.approx(theta)
    assert figures["cost_curve"] == pytest.approx(costs)
    expected = 1 / (1 + np.exp(-np.array([features(text) for text in UNSEEN]) @ theta))
    assert probabilities(model, UNSEEN)[:, 2] == pytest.approx(expected, abs=1e-6)


def test_frequency_lr_learns_three_classes_and_stops_at_the_tolerance():
    data = dataset(invented(THREE))
    model = trained("frequency-lr", data, learning_rate=2e-6, tolerance=1e-4, steps=50_000)
    costs = model.manifest.figures["cost_curve"]
    assert costs[0] == pytest.approx(math.log(3))
    assert costs[-2] - costs[-1] < 1e-4 <= costs[-3] - costs[-2]
    assert np.mean(probabilities(model, data.texts).argmax(axis=1) == data.labels) > 0.8


def test_the_default_rate_descends_on_long_texts_where_the_tutorials_rate_diverges():
    data = dataset([(" ".join([text] * 100), label) for text, label in invented(TWO)])
    assert np.all(np.diff(trained("frequency-lr", data).manifest.figures["cost_curve"]) < 0)
    with pytest.raises(SettingsError, match=r"diverges.*--learning-rate"):
        trained("frequency-lr", data, learning_rate=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_class_without_posts_is_never_predicted_however_long_the_text(algorithm):
    model = trained(algorithm, dataset(invented({"neutral": 20, "positive": 20})))
    assert probabilities(model, ["", "route " * 5000, "best " * 5000])[:, 0].max() < 1e-9


@pytest.mark.parametrize("counts", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_reference_histogram_is_that_of_the_served_scores(algorithm, counts):
    data = dataset(invented(counts))
    model = trained(algorithm, data)
    served = score_histogram(model.score(Column.of_texts(data.texts)).score)
    assert model.manifest.reference_histogram == pytest.approx(served, abs=0.011)


def test_stop_words_come_from_a_file_and_stay_in_the_model(tmp_path):
    (tmp_path / "stop").write_text("the\nwas awful\n")
    settings = TextbookSettings(stop_words=str(tmp_path / "stop"))
    model = train_textbook("multinomial-nb", dataset(invented(TWO)), settings)
    assert model.manifest.features.stop_words == ("awful", "the", "was")
    with_them, without = probabilities(model, ["the awful coffee", "coffee"])
    assert with_them.tolist() == without.tolist()
    with pytest.raises(InputError, match="no words"):
        train_textbook("sparse-lr", dataset([("the", "positive"), ("!", "negative")]), settings)


def test_nltks_stop_words_are_the_tutorials_edition_or_a_way_to_get_them(tmp_path, monkeypatch):
    use_nltk_data(monkeypatch, tmp_path)
    with pytest.raises(InputError, match=r"nltk\.downloader stopwords"):
        read_stop_words("english")
    (tmp_path / "corpora/stopwords").mkdir(parents=True)
    (tmp_path / "corpora/stopwords/english").write_text("the\ni'm\nit's\nthey've\n")
    assert read_stop_words("english") == {"the", "it's"}
    with pytest.raises(InputError, match="klingon is neither"):
        read_stop_words("klingon")


def test_a_worker_serves_a_classic_model_without_nltks_data(kafka, tmp_path, monkeypatch):
    model = trained("binarized-nb", dataset(invented(TWO)))
    save(model, tmp_path / "m")
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    posts, results = clients.create_topic(kafka), clients.create_topic(kafka)
    texts = UNSEEN[:-2]
    clients.produce(kafka, posts, [json.dumps({"text": text}).encode() for text in texts])
    with worker(kafka, posts, results, "--model", str(tmp_path / "m")) as running:
        running.wait_ready()
        found = [json.loads(m.value()) for m in clients.read_all(kafka, results, len(texts))]
    assert {result["model"] for result in found} == {model.name}
    served = [result["probabilities"]["positive"] for result in found]
    assert served == pytest.approx(probabilities(model, texts)[:, 2], abs=1e-4)
