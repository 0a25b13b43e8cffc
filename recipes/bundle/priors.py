"""What is known of a word before any post is seen: its lexicon ratings and its meaning."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from recipes.bundle.sources import styles
from recipes.bundle.teacher import name_emoji
from recipes.bundle.tuning import DEVICE, Encoded
from recipes.bundle.vocabulary import frequencies, liu_lexicon, vader_lexicon
from stream_sentiment.text.features import fast_tokens

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"


def word_priors(data: Path) -> tuple[list[str], NDArray[np.float32]]:
    """Tokens of the vocabulary, the lexicons and the training texts, and a vector for each."""
    vader, liu = vader_lexicon(), liu_lexicon(data)
    spellings = _by_token([*frequencies(data), *vader])
    texts = [text for texts in styles(data).values() for text in texts]
    counts = Counter(token for tokens in fast_tokens(texts) for token in tokens)
    spellings = {token: token for token, count in counts.items() if count > 1} | spellings
    tokens = list(spellings)
    parts = [_meanings(spellings.values()), _ratings(vader, tokens) / 2, _ratings(liu, tokens)]
    return tokens, np.hstack(parts, dtype=np.float32)


def _by_token(terms: list[str]) -> dict[str, str]:
    """The first spelling of each token, among the terms that are one token."""
    spellings: dict[str, str] = {}
    for term, tokens in zip(terms, fast_tokens(terms), strict=True):
        if len(tokens) == 1:
            spellings.setdefault(tokens[0], term)
    return spellings


def _ratings(lexicon: Mapping[str, float], tokens: list[str]) -> NDArray[np.float64]:
    """How positive and how negative each token is: either speaks against neutral."""
    rated = {token: lexicon[term] for token, term in _by_token(list(lexicon)).items()}
    ratings = np.array([rated.get(token, 0.0) for token in tokens])
    return np.maximum(np.column_stack([ratings, -ratings]), 0)


@torch.inference_mode()
def _meanings(terms: Iterable[str]) -> NDArray[np.float32]:
    network = AutoModel.from_pretrained(PRETRAINED).eval().to(DEVICE)
    readable = [term if term.isascii() else name_emoji(term).strip(" ()") for term in terms]
    encoded = Encoded(AutoTokenizer.from_pretrained(PRETRAINED), readable, limit=16, padding=0)
    vectors = np.empty((len(readable), network.config.hidden_size), np.float32)
    for rows in encoded.by_length(256):
        states = network(encoded.batch(rows)[0]).last_hidden_state
        vectors[rows] = states.mean(1).cpu().numpy()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors - vectors.mean(axis=0))
