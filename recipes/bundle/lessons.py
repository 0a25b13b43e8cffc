"""What `lr` learns from: the training posts' own labels, and a teacher's labels of more texts."""

import hashlib
import logging
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import softmax

from recipes.bundle.corpus import emoticon_tweets, review_clauses, variations
from recipes.bundle.meanings import Meanings
from recipes.bundle.sources import Training
from recipes.bundle.teacher import Teacher
from recipes.bundle.topics import on_held_out_topics
from stream_sentiment.columns import Floats
from stream_sentiment.training.evaluation import measure

log = logging.getLogger(__name__)

# The weight of a teacher's label in the loss: beside a post's own, and for any other text.
_RELABELLED = {"semeval": 1.5, "goemotions": 0.7}
_UNLABELLED = 0.7
_TEXTS_PER_FILE = 4000


class Lessons(NamedTuple):
    texts: list[str]
    targets: Floats  # [n, 3]: soft labels, times the text's weight


def prepare_lessons(posts: Training, meanings: Meanings, data: Path, cache: Path) -> Lessons:
    held_out = posts.of_set("semeval")
    held_out[held_out] = on_held_out_topics(posts.only(held_out).texts)
    taught = posts.only(~held_out)
    teacher = _teacher(taught, cache / "teacher.pt")

    soft, targets = np.zeros_like(posts.targets), posts.targets
    for name, weight in _RELABELLED.items():
        rows = posts.of_set(name)
        soft[rows] = _labels(teacher, posts.only(rows).texts, cache)
        targets[rows] += weight * soft[rows]
    recall = measure(posts.labels[held_out], soft[held_out]).macro_recall
    log.info("teacher on held-out topics: macro recall %.1f%%", 100 * recall)

    varied = variations(taught.only(~taught.of_set("tse")).texts, meanings)
    others = [varied, review_clauses(data), emoticon_tweets(data)]
    return Lessons(
        posts.texts + [text for texts in others for text in texts],
        np.vstack([targets, *(_UNLABELLED * _labels(teacher, texts, cache) for texts in others)]),
    )


def _teacher(posts: Training, path: Path) -> Teacher:
    teacher = Teacher()
    if path.exists():
        teacher.load_state_dict(torch.load(path))
    else:
        teacher.learn(posts)
        torch.save(teacher.state_dict(), path)
    return teacher


def _labels(teacher: Teacher, texts: list[str], cache: Path) -> Floats:
    """Kept in small files, so that a build that was stopped goes on where it was."""
    logits = []
    for start in range(0, len(texts), _TEXTS_PER_FILE):
        part = texts[start : start + _TEXTS_PER_FILE]
        path = cache / f"labels-{hashlib.sha256(ascii(part).encode()).hexdigest()[:16]}.npy"
        if not path.exists():
            log.info("teacher: labelling %d of %d texts", start + len(part), len(texts))
            np.save(path, teacher.label(part))
        logits.append(np.load(path))
    return np.asarray(softmax(np.vstack(logits, dtype=np.float64), axis=1))
