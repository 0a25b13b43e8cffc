"""An invented feed, and a base model that knows everyday words but none of the feed's own."""

import json
from functools import cache

import numpy as np

from stream_sentiment.columns import Column
from stream_sentiment.model.table import LABELS
from stream_sentiment.training.algorithms import train
from stream_sentiment.training.dataset import Dataset

EVERYDAY = (
    ["awful", "hate", "terrible", "worst", "angry", "horrible"],
    ["schedule", "question", "update", "tomorrow", "address", "wondering"],
    ["great", "love", "wonderful", "best", "happy", "lovely"],
)
JARGON = (
    ["snarv", "blorked", "grindle", "mulp"],
    ["quib", "tarnet", "ollen", "sevvy"],
    ["zingo", "plummy", "fizzed", "wexel"],
)
FILLER = [
    f"{a}{b}{c}" for a in "bdklmnrst" for b in ("a", "e", "o", "u") for c in ("fo", "gi", "x")
]


def posts(count, seed, jargon=0.35, shares=(0.5, 0.25, 0.25)):
    """Each has one telling word, and one label in twenty is a slip."""
    chance = np.random.default_rng(seed)
    labels = chance.choice(3, count, p=shares)
    texts = []
    for label in labels.tolist():
        words = [FILLER[at] for at in chance.integers(len(FILLER), size=5).tolist()]
        telling = (JARGON if chance.random() < jargon else EVERYDAY)[label]
        words.insert(chance.integers(6), telling[chance.integers(len(telling))])
        texts.append(" ".join(words))
    slips = chance.random(count) < 0.05
    return Dataset(texts, np.where(slips, chance.integers(3, size=count), labels))


def everyday(count, seed):
    return posts(count, seed, jargon=0, shares=(0.3, 0.4, 0.3))


@cache
def base(algorithm="lr"):
    return train(algorithm, everyday(900, seed=0))


def predicted(model, data):
    return model.score(Column.of_texts(data.texts)).probabilities.argmax(axis=1)


def accuracy(model, data):
    return float(np.mean(predicted(model, data) == data.labels))


def flipped(data):
    return Dataset(data.texts, 2 - data.labels)


def records(data, sample="random"):
    fields = {"sample": sample} if sample else {}
    return [
        json.dumps({"text": text, "label": LABELS[label], **fields}).encode()
        for text, label in zip(data.texts, data.labels.tolist(), strict=True)
    ]


def write(path, data, sample="random"):
    path.write_bytes(b"\n".join(records(data, sample)))
    return str(path)


def base_knows(text):
    return any(word in text.split() for words in EVERYDAY for word in words)
