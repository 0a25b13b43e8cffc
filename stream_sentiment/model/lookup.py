"""The weights as they lie in memory, and the kernel that sums them.

A perfect hash gives each key a row of its own, so a look-up is one read and no branch. A row is
16 bytes: three float32 weights and a tag. The tag holds 31 bits of the key, so that an unseen
feature does not get the weights of the row it lands on, and one bit for a common word.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from stream_sentiment.columns import Floats, Ints, Mask
from stream_sentiment.compiled import inlined, kernel, prefetch
from stream_sentiment.errors import ModelError
from stream_sentiment.text.keys import FACTS, HASH, KEY, NEGATED, NON_LATIN, WORD, Keys

Weights = NDArray[np.float32]
Pilots = NDArray[np.uint16]
Cells = NDArray[np.uint32]

_KEYS_PER_BUCKET = 3
_ROWS_PER_KEY = 1.25
_ONE, _TWO, _TAG, _FOUR = (np.uint64(number) for number in (1, 2, 3, 4))
_HALF = np.uint64(32)
# How many keys ahead of their turn rows are asked for.
_AHEAD = 24


@inlined
def _scaled(value: np.uint64, count: int) -> np.uint64:
    """Maps the range of 64-bit values onto `range(count)`, keeping their order."""
    return (value >> _HALF) * np.uint64(count) >> _HALF


@inlined
def _row(key: np.uint64, pilot: np.uint16, rows: int) -> np.uint64:
    """Never row 0, which stays zero and stands for every unknown key."""
    moved = key ^ np.uint64(pilot) * np.uint64(0x9E3779B97F4A7C15)
    return _scaled(moved * np.uint64(0xD6E8FEB86659FD93), rows - 1) + _ONE


@inlined
def _tag(key: np.uint64) -> np.uint32:
    return np.uint32(key >> np.uint64(15))


@inlined
def _home(key: np.uint64, pilots: Pilots, cells: Cells) -> np.uint64:
    """Where the key's row starts in `cells`, if it has one."""
    return _row(key, pilots[_scaled(key, len(pilots))], len(cells) // 4) * _FOUR


@inlined
def _checked(home: np.uint64, key: np.uint64, cells: Cells) -> np.uint64:
    return home * np.uint64((cells[home + _TAG] ^ _tag(key)) <= 1)


@kernel
def _find_all(keys: Keys, pilots: Pilots, cells: Cells) -> Cells:
    """Loops of their own, so that the processor waits for many rows at once."""
    found = np.empty(len(keys) + _AHEAD, np.uint32)
    found[len(keys) :] = 0
    for at in range(len(keys)):
        found[at] = _home(keys[at] & KEY, pilots, cells)
    for at in range(len(keys)):
        prefetch(cells, found[np.uint64(at + _AHEAD)])
        found[at] = _checked(np.uint64(found[at]), keys[at] & KEY, cells)
    return found[: len(keys)]


@kernel
def _place(keys: Keys, bounds: Ints, order: Ints, pilots: Pilots, cells: Cells, rows: Ints) -> bool:
    """Find each bucket, `keys[bounds[b]:bounds[b + 1]]`, a pilot that sends it to free rows."""
    taken = np.zeros(len(cells), np.bool_)
    for bucket in order:
        first, end = bounds[bucket], bounds[bucket + 1]
        at = first
        while at < end:
            row = _row(keys[at], pilots[bucket], len(cells))
            if not taken[row]:
                taken[row], rows[at] = True, row
                at += 1
                continue
            while at > first:
                at -= 1
                taken[rows[at]] = False
            if pilots[bucket] == 0xFFFF:
                return False
            pilots[bucket] += 1
    for at in range(len(keys)):
        cells[rows[at], 3] = _tag(keys[at])
    return True


def find_many(vocabulary: Keys, keys: Keys) -> NDArray[np.int32]:
    """The place of each key in the ascending `vocabulary`, or -1. Pays off for many keys."""
    numbers = np.arange(1, len(vocabulary) + 1, dtype=np.uint32).view(np.float32)
    lookup = Lookup.of(vocabulary, numbers[:, None], np.empty(0, np.int64))
    return lookup.cells[_find_all(keys, *lookup)].view(np.int32) - 1


class Lookup(NamedTuple):
    pilots: Pilots
    cells: Cells  # four to a row

    @classmethod
    def of(cls, keys: Keys, weights: Weights, common: Ints) -> Self:
        """`keys` ascend, and `common` says which of them are common words."""
        buckets = len(keys) // _KEYS_PER_BUCKET + 1
        homes = ((keys >> _HALF) * np.uint64(buckets) >> _HALF).view(np.int64)
        sizes = np.bincount(homes, minlength=buckets)
        # Large buckets go first, while there is room.
        order = np.argsort(~np.minimum(sizes, 255).astype(np.uint8), kind="stable")
        pilots = np.zeros(buckets, np.uint16)
        cells = np.zeros((int(len(keys) * _ROWS_PER_KEY) + 64, 4), np.uint32)
        rows = np.empty(len(keys), np.int64)
        keys = keys.view()
        keys.setflags(write=False)  # or Numba would compile a second variant
        if not _place(keys, np.append(0, np.cumsum(sizes)), order, pilots, cells, rows):
            raise ModelError("the model's feature keys are not hashes")
        cells[rows, :3] = weights.view(np.uint32)
        cells[rows[common], 3] |= 1
        return cls(pilots, cells.ravel())


class Gate(NamedTuple):
    """How familiarity is measured. Unfamiliar words in a non-Latin script get no allowance."""

    weights: Ints  # what a token counts for, by the facts in its low bits
    benefit_of_doubt: int  # familiar weight that every text starts with
    too_short: int  # up to this weight a text is not judged
    readable_from: float


@kernel
def score_features(
    tokens: Keys,
    pairs: Keys,
    ends: Ints,
    pilots: Pilots,
    cells: Cells,
    bias: Floats,
    scaled: bool,
    neutral: bool,
    word_weights: Ints,
    benefit_of_doubt: int,
    too_short: int,
    readable_from: float,
) -> tuple[Floats, Floats, Ints, Ints, Floats, Mask]:
    """The fields of `Scores`, from those of `Features`, `Lookup` and `Gate`.

    Each text is summed alone and in order, so its score does not depend on its batch.
    """
    texts = len(ends)
    probabilities, logits = np.empty((texts, 3)), np.empty((texts, 3))
    words, unknown_words = np.empty(texts, np.int64), np.empty(texts, np.int64)
    familiarity, readable = np.empty(texts), np.empty(texts, np.bool_)
    weights = cells.view(np.float32)
    token_rows, pair_rows = _find_all(tokens, pilots, cells), _find_all(pairs, pilots, cells)
    start = np.uint64(0)
    for text in range(texts):
        end = np.uint64(ends[text])
        low = middle = high = 0.0
        seen = unknown = evidence = strange = 0
        strange_facts = np.uint64(0)
        for at in range(start, end):
            token, row = tokens[at], np.uint64(token_rows[at])
            pair = np.uint64(pair_rows[at] if len(pairs) else 0)
            low += np.float64(weights[row]) + weights[pair]
            middle += np.float64(weights[row + _ONE]) + weights[pair + _ONE]
            high += np.float64(weights[row + _TWO]) + weights[pair + _TWO]
            if token & NEGATED:
                row = _checked(_home(token & HASH, pilots, cells), token & HASH, cells)
            is_word = token & WORD != 0
            seen += is_word
            unknown += is_word & (row == 0)
            weight = word_weights[token & FACTS]
            uncommon = weight * (1 - np.int64(cells[row + _TAG] & 1))
            evidence, strange = evidence + weight, strange + uncommon
            strange_facts |= token * np.uint64(uncommon > 0)
        scale = 1 / np.sqrt(max(end - start, _ONE)) if scaled else 1.0
        low, middle, high = low * scale + bias[0], middle * scale + bias[1], high * scale + bias[2]
        logits[text, 0], logits[text, 1], logits[text, 2] = low, middle, high
        if not neutral:
            middle = -np.inf
        top = max(low, max(middle, high))
        low, middle, high = np.exp(low - top), np.exp(middle - top), np.exp(high - top)
        total = low + middle + high
        probabilities[text, 0] = low / total
        probabilities[text, 1] = middle / total
        probabilities[text, 2] = high / total
        words[text], unknown_words[text] = seen, unknown
        if strange_facts & NON_LATIN:
            familiarity[text] = 1 - strange / evidence
        else:
            familiarity[text] = 1 - strange * (evidence > too_short) / (evidence + benefit_of_doubt)
        readable[text] = familiarity[text] >= readable_from
        start = end
    return probabilities, logits, words, unknown_words, familiarity, readable
