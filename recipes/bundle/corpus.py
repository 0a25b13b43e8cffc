"""Texts for the teacher to label, besides the training posts."""

import json
import re
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import torch

from recipes.bundle.meanings import Meanings

_CORPORA = "nltk_data/corpora"
_WORD = re.compile(r"(?<![@/\w'’&])[A-Za-z]{3,}(?![\w'’:/])")
_COUNT = 48_000  # of clauses, and of variations
_SHORTEST, _LONGEST, _LONGEST_CLAUSE = 4, 14, 22  # words
_KEPT_WORDS = 300
_NEIGHBOURS = 30
_SWAPPED = 0.6


def emoticon_tweets(data: Path) -> list[str]:
    with zipfile.ZipFile(data / _CORPORA / "twitter_samples.zip") as archive:
        files = [archive.read(name) for name in archive.namelist() if name.endswith(".json")]
    return [json.loads(line)["text"] for file in files for line in file.splitlines()]


def review_clauses(data: Path) -> list[str]:
    """Film reviews have many words that tweets seldom do, and plots that are grim but neutral."""
    with zipfile.ZipFile(data / _CORPORA / "movie_reviews.zip") as archive:
        files = [archive.read(name) for name in archive.namelist() if "/cv" in name]
    lines = [line for file in files for line in file.decode().splitlines()]
    clauses = [part.strip() for line in lines for part in re.split(r" [,;:] ", line)]
    kept = [
        part for part in dict.fromkeys(clauses) if _SHORTEST < len(part.split()) <= _LONGEST_CLAUSE
    ]
    drawn = np.random.default_rng(0).permutation(len(kept))[:_COUNT]
    return [re.sub(r" ([.!?])", r"\1", kept[row]) for row in drawn]


def variations(posts: list[str], meanings: Meanings) -> list[str]:
    """Excerpts of posts, with many words swapped for others of a like meaning."""
    random = np.random.default_rng(0)
    alike = _neighbours(posts, meanings)

    def swap(found: re.Match[str]) -> str:
        choices = alike.get(found[0].lower())
        if not choices or random.random() > _SWAPPED:
            return found[0]
        word = choices[random.integers(len(choices))]
        return word if found[0].islower() else word.capitalize()

    made = []
    for _ in range(_COUNT):
        words = posts[random.integers(len(posts))].split()
        size = random.integers(_SHORTEST, _LONGEST + 1)
        start = random.integers(max(len(words) - size, 0) + 1)
        made.append(_WORD.sub(swap, " ".join(words[start : start + size])))
    return made


def _neighbours(posts: list[str], meanings: Meanings) -> dict[str, list[str]]:
    """For each word of the posts but the commonest, which hold a sentence together."""
    counts = Counter(word.lower() for post in posts for word in _WORD.findall(post))
    rows = [row for row, word in enumerate(meanings.words) if _WORD.fullmatch(word)]
    words = [meanings.words[row] for row in rows]
    vectors = torch.nn.functional.normalize(torch.from_numpy(meanings.vectors[rows]))
    swapped = {word for word, _ in counts.most_common()[_KEPT_WORDS:]}
    asked = torch.tensor([row for row, word in enumerate(words) if word in swapped])
    nearest = [(vectors[part] @ vectors.T).topk(_NEIGHBOURS).indices for part in asked.split(1024)]
    return {
        words[row]: [words[other] for other in others]
        for row, others in zip(asked.tolist(), torch.cat(nearest).tolist(), strict=True)
    }
