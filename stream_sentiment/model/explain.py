"""Which parts of a text drove its result."""

import unicodedata
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stream_sentiment.columns import Column
from stream_sentiment.model.table import Model, find_keys
from stream_sentiment.text.features import fast_tokens
from stream_sentiment.text.keys import NEGATED

Triple = tuple[float, float, float]  # negative, neutral, positive

_SHOWN_AS = {"@": "@user", "http": "<link>"}


@dataclass(frozen=True, slots=True)
class Term:
    """A word (`good`), a negated word (`NOT good`) or a pair (`very good`, `<start> good`)."""

    text: str
    contributions: Triple


@dataclass(frozen=True, slots=True)
class Explanation:
    """The bias and the contributions of all terms add up to the logits."""

    terms: list[Term]  # the strongest first; those that the model does not know are left out
    bias: Triple


def explain(model: Model, text: str) -> Explanation:
    spec, column = model.manifest.features, Column.of_texts([text])
    features = spec.extract(column)
    if spec.tokenizer != "fast":
        names = spec.terms(column)[0]
    else:
        tokens = fast_tokens([text])[0]
        words = [_SHOWN_AS.get(token) or unicodedata.normalize("NFC", token) for token in tokens]
        marks = ["NOT " if bit else "" for bit in (features.tokens & NEGATED).tolist()]
        names = [mark + word for mark, word in zip(marks, words, strict=True)]
        names += [f"{first} {second}" for first, second in pairwise(["<start>", *words])]
    rows = find_keys(model.keys, np.concatenate([features.singles, features.pairs]))
    known = np.flatnonzero(rows >= 0)
    weights = model.weights[rows[known]] * spec.scales(features)[0]
    sums: dict[str, Triple] = {}
    for place, (low, middle, high) in zip(known.tolist(), weights.tolist(), strict=True):
        before = sums.get(names[place], (0.0, 0.0, 0.0))
        sums[names[place]] = (before[0] + low, before[1] + middle, before[2] + high)
    terms = [Term(name, triple) for name, triple in sums.items() if any(triple)]
    terms.sort(key=lambda term: min(term.contributions) - max(term.contributions))
    return Explanation(terms, tuple(model.bias.tolist()))
