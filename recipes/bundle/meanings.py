"""What three pretrained models make of each word on its own."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from recipes.bundle.vocabulary import spelled_out

log = logging.getLogger(__name__)

Vectors = NDArray[np.float32]

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
POLARITY_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
EMBEDDING_MODEL = "FacebookAI/roberta-large"
_FORMAT_VERSION = 1
_BATCH = 64
_MOST_PIECES = 16


class Meanings(NamedTuple):
    """A row for each word."""

    words: list[str]
    vectors: Vectors  # from the sentence model
    polarities: Vectors  # [n, 1]: log odds of positive against negative
    embeddings: Vectors  # the mean input embedding of the word's pieces

    @classmethod
    @torch.inference_mode()
    def of(cls, spellings: dict[str, str]) -> Self:
        """`spellings` has, for each token, the way that people write it."""
        terms = [spelled_out(term) for term in spellings.values()]
        return cls(list(spellings), _vectors(terms), _polarities(terms), _embeddings(terms))

    def save(self, path: Path) -> None:
        np.savez(path, version=_FORMAT_VERSION, **self._asdict())

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            if stored["version"] != _FORMAT_VERSION:
                raise SystemExit(f"{path} has another format: delete it")
            return cls(stored["words"].tolist(), *(stored[name] for name in cls._fields[1:]))


def _vectors(terms: Sequence[str]) -> Vectors:
    network = AutoModel.from_pretrained(SENTENCE_MODEL)
    return _apply(SENTENCE_MODEL, terms, lambda ids: network(ids).last_hidden_state.mean(1))


def _polarities(terms: Sequence[str]) -> Vectors:
    network = AutoModelForSequenceClassification.from_pretrained(POLARITY_MODEL)
    return _apply(POLARITY_MODEL, terms, lambda ids: network(ids).logits.diff())


def _embeddings(terms: Sequence[str]) -> Vectors:
    table = AutoModel.from_pretrained(EMBEDDING_MODEL).get_input_embeddings()
    # With a space before it, a word is split as it is in running text.
    spaced = [f" {term}" for term in terms]
    return _apply(EMBEDDING_MODEL, spaced, lambda ids: table(ids[:, 1:-1]).mean(1))


def _apply(model: str, terms: Sequence[str], compute: Callable[[torch.Tensor], Any]) -> Vectors:
    log.info("reading %d words with %s", len(terms), model)
    tokenizer = AutoTokenizer.from_pretrained(model)
    ids = tokenizer(list(terms), truncation=True, max_length=_MOST_PIECES)["input_ids"]
    return in_batches(ids, compute)


def in_batches(ids: list[list[int]], compute: Callable[[torch.Tensor], Any]) -> Vectors:
    """Computes in batches of one length, which need no padding."""
    lengths = np.array([len(row) for row in ids])
    order = np.argsort(lengths, kind="stable")
    longer = np.flatnonzero(np.diff(lengths[order])) + 1
    cuts = np.union1d(longer, np.arange(_BATCH, len(ids), _BATCH))
    parts = [compute(torch.tensor([ids[row] for row in rows])) for rows in np.split(order, cuts)]
    return np.asarray(torch.cat(parts).numpy()[np.argsort(order)])
