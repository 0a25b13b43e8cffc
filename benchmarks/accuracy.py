"""Accuracy of the bundled models beside VADER, TextBlob, fastText and TF-IDF + LR.

    python -m benchmarks.accuracy DATA_FOLDER

Prints the tables of docs/model-card.md. Needs the `bench` extra.
"""

import html
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import click
import fasttext
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from textblob import TextBlob
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from recipes.bundle.sources import Training, read_set, read_training
from stream_sentiment.columns import Column, Floats
from stream_sentiment.model.catalog import resolve
from stream_sentiment.training.evaluation import measure

Predictor = Callable[[list[str]], Floats]

TESTS = ("tweeteval.test", "airline.test", "vadertweets.test")
LEXICONS = ("VADER", "TextBlob")
TABLES = {
    "macro_recall": "Macro recall, %",
    "accuracy": "Accuracy, %",
    "macro_f1": "Macro F1, %",
    "share_error": "Share error, points",
    "calibration_error": "Calibration error, points",
}


def tidy(text: str) -> str:
    """Handles and links become one word each, as they do in our tokenizer."""
    return re.sub(r"https?://\S+", "http", re.sub(r"(?<!\w)@\w+", "@user", html.unescape(text)))


def ours(name: str) -> Predictor:
    model = resolve(name)
    return lambda texts: model.score(Column.of_texts(texts)).probabilities


def by_polarity(polarity: Callable[[str], float]) -> Predictor:
    """Neutral within 0.05 of zero, which is what VADER's authors advise."""

    def predict(texts: list[str]) -> Floats:
        scores = np.array([polarity(text) for text in texts])
        return np.eye(3)[1 + (scores >= 0.05) - (scores <= -0.05)]

    return predict


def tfidf(training: Training) -> Predictor:
    model = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        LogisticRegression(max_iter=1000),
    )
    tidied = [tidy(text) for text in training.texts]
    model.fit(tidied, training.labels, logisticregression__sample_weight=training.weights)
    return lambda texts: model.predict_proba([tidy(text) for text in texts])


def fast_text(training: Training) -> Predictor:
    """It takes no weights, so its posts are drawn in proportion to them."""

    def spaced(text: str) -> str:
        return " ".join(re.findall(r"[\w']+|\S", tidy(text).lower()))

    shares = training.weights / training.weights.sum()
    drawn = np.random.default_rng(0).choice(len(shares), 500_000, p=shares)
    lines = [spaced(text) for text in training.texts]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"__label__{training.labels[row]} {lines[row]}\n" for row in drawn)
        file.flush()
        # With fewer threads, this release leaves part of its matrix uninitialised.
        model = fasttext.train_supervised(
            file.name, dim=10, wordNgrams=2, epoch=1, lr=0.05, thread=10, verbose=0
        )

    def predict(texts: list[str]) -> Floats:
        labels, chances = model.predict([spaced(text) for text in texts], k=3)
        return np.take_along_axis(np.array(chances), np.argsort(labels, axis=1), axis=1)

    return predict


def predictors(data: Path) -> dict[str, Predictor]:
    """The trained peers get the bundled models' training sets, weighted and class-balanced."""
    training = read_training(data)
    vader = SentimentIntensityAnalyzer()
    return {
        "`lr`": ours("lr"),
        "`nb`": ours("nb"),
        "TF-IDF + LR": tfidf(training),
        "fastText": fast_text(training),
        "VADER": by_polarity(lambda text: vader.polarity_scores(text)["compound"]),
        "TextBlob": by_polarity(lambda text: TextBlob(text).polarity),
    }


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--set", "names", multiple=True, default=TESTS, help="Such as tse.val; repeatable.")
def main(data: Path, names: tuple[str, ...]) -> None:
    sets = [read_set(data, name) for name in names]
    figures = {
        model: [measure(each.labels, predict(each.texts)) for each in sets]
        for model, predict in predictors(data).items()
    }
    click.echo(f"{resolve('lr').name}, {resolve('nb').name}")
    for field, title in TABLES.items():
        click.echo(f"\n| {title} | {' | '.join(names)} |\n|---{'|--:' * len(names)}|")
        for model, measured in figures.items():
            if field != "calibration_error" or model not in LEXICONS:
                cells = " | ".join(f"{100 * getattr(each, field):.1f}" for each in measured)
                click.echo(f"| {model} | {cells} |")


if __name__ == "__main__":
    main()
