"""The public data that the bundled models are built from."""

import html
import json
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

LABELS = ("negative", "neutral", "positive")

# Each training set's weight in a loss. The airline tweets' licence keeps them out.
TRAINING = {"semeval": 1.0, "tse": 0.6, "dynasent": 1.0, "goemotions": 0.4}
VALIDATION = ("semeval", "tweeteval", "tse", "goemotions")

_MENTION = re.compile(r"(?<!\w)@\w+")
_LINK = re.compile(r"https?://\S+")


@dataclass(frozen=True)
class Source:
    texts: list[str]
    labels: NDArray[np.int64]

    def balance(self) -> NDArray[np.float64]:
        """A weight for each text, averaging 1, that gives the three classes equal totals."""
        counts = np.bincount(self.labels, minlength=len(LABELS))
        return np.asarray(len(self.labels) / len(LABELS) / counts[self.labels])


def read_source(data: Path, name: str) -> Source:
    """Read a set such as "tse.train"."""
    with (data / f"{name}.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    labels = np.array([LABELS.index(row["label"]) for row in rows], dtype=np.int64)
    return Source([row["text"] for row in rows], labels)


def tidy(text: str) -> str:
    """One line, with names and addresses replaced so that no model learns them."""
    text = _LINK.sub("http://link", _MENTION.sub("@user", html.unescape(text)))
    return " ".join(text.split())


def styles(data: Path) -> dict[str, list[str]]:
    """Distinct, tidied training texts by kind, without labels."""
    found = {name: read_source(data, f"{name}.train").texts for name in TRAINING}
    found["emoticons"] = _nltk_tweets(data)
    return {name: list(dict.fromkeys(map(tidy, texts))) for name, texts in found.items()}


def _nltk_tweets(data: Path) -> list[str]:
    names = ("positive_tweets", "negative_tweets")
    with zipfile.ZipFile(data / "nltk_data/corpora/twitter_samples.zip") as archive:
        lines = b"\n".join(archive.read(f"twitter_samples/{name}.json") for name in names)
    return [json.loads(line)["text"] for line in lines.splitlines() if line]
