"""The stage that needs a GPU: write a large body of posts, and have the teacher label it."""

import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import emoji
import numpy as np
import torch
from sklearn.metrics import balanced_accuracy_score

from recipes.bundle.shards import write_shard
from recipes.bundle.sources import TRAINING, VALIDATION, read_source, styles, tidy
from recipes.bundle.teacher import Teacher
from recipes.bundle.vocabulary import frequencies
from recipes.bundle.writer import Writer

log = logging.getLogger(__name__)

SHARDS = 12
POSTS_PER_SHARD = 200_000
_STYLE_SHARES = {
    "semeval": 0.42,
    "tse": 0.15,
    "dynasent": 0.08,
    "goemotions": 0.28,
    "emoticons": 0.07,
}
_WITH_EMOJI = 0.08
_FRAGMENTS = 0.15


def build_corpus(data: Path, folder: Path) -> None:
    """Write real.bz2 (the training texts), terms.bz2 (the vocabulary) and the written shards."""
    torch.manual_seed(0)
    real, vocabulary = styles(data), frequencies(data)
    writer = Writer()
    writer.learn(real)
    teacher = Teacher()
    teacher.learn(data)
    _report(teacher, data)

    with ThreadPoolExecutor(2) as pool:
        saving = []

        def keep(name: str, texts: list[str]) -> None:
            path = folder / f"{name}.bz2"
            saving.append(pool.submit(write_shard, path, texts, teacher.label(texts)))
            log.info("labelled %s: %d texts", name, len(texts))

        keep("real", [text for texts in real.values() for text in texts])
        keep("terms", list(vocabulary))
        for shard in range(SHARDS):
            keep(f"written-{shard:02}", _write_posts(writer, vocabulary, shard))
        for saved in saving:
            saved.result()


def _report(teacher: Teacher, data: Path) -> None:
    for name in VALIDATION:
        source = read_source(data, f"{name}.val")
        guesses = teacher.label(source.texts).argmax(-1).T
        for head, guessed in zip(TRAINING, guesses, strict=True):
            recall = balanced_accuracy_score(source.labels, guessed)
            log.info("teacher's %s head on %s.val: macro recall %.1f", head, name, 100 * recall)


def _write_posts(writer: Writer, vocabulary: Mapping[str, float], seed: int) -> list[str]:
    random = np.random.default_rng(seed)

    def draw(weights: Mapping[str, float], power: float) -> list[str]:
        names, chances = list(weights), np.array(list(weights.values())) ** power
        drawn = random.choice(len(names), POSTS_PER_SHARD, p=chances / chances.sum())
        return [names[index] for index in drawn]

    symbols = {term: share for term, share in vocabulary.items() if emoji.is_emoji(term)}
    words = {term: share for term, share in vocabulary.items() if term not in symbols}
    # Square roots of the frequencies give rare terms enough posts to be learnt from.
    written = writer.write(draw(_STYLE_SHARES, 1), draw(words, 0.5), seed)
    log.info("wrote %d posts", len(written))
    posts = []
    for post, symbol in zip(written, draw(symbols, 0.5), strict=True):
        parts = tidy(post).split()
        # Fragments show what a few words mean with no other evidence beside them.
        if parts and random.random() < _FRAGMENTS:
            start = random.integers(len(parts))
            posts.append(" ".join(parts[start : start + random.integers(2, 8)]))
        if random.random() < _WITH_EMOJI:
            parts.append(symbol)
        posts.append(" ".join(parts))
    return [post for post in dict.fromkeys(posts) if post]
