"""Finds tracked terms in texts: whole words, in any case, at a cost independent of their number."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from numba import int64, uint64
from numpy.typing import NDArray

from stream_sentiment.columns import Bytes, Column, Ints
from stream_sentiment.compiled import inlined, kernel
from stream_sentiment.pipeline.settings import Tracked

# The first two planes hold every script with cases, and the emoji.
_TABLED = 0x20000
_CODE_POINTS = 0x110000
# A character's entry is its column in the trie, shifted past these flags.
_WORD, _SIGIL, _BLANK, _FLAG_BITS = 1, 2, 4, 3
# Scripts written without spaces, in which any place may be the edge of a word.
_UNSPACED = ((0x0E00, 0x0F00), (0x1000, 0x10A0), (0x1780, 0x1800), (0x2E80, 0xA000))
# Variation selectors are marks, yet follow emoji.
_SELECTORS = (0xFE00, 0xFE10)

Table = NDArray[np.int32]


class Tracker:
    def __init__(self, tracked: Sequence[Tracked]) -> None:
        self.tags = sorted({rule.tag for rule in tracked})
        codes = {tag: code for code, tag in enumerate(self.tags)}
        terms = [
            ([*map(_fold, " ".join(term.split()))], codes[rule.tag])
            for rule in tracked
            for term in rule.terms
        ]
        # Column 0 is for the characters that no term has, and leads nowhere.
        letters = sorted({letter for term, _ in terms for letter in term})
        columns = {letter: column for column, letter in enumerate(letters, 1)}

        # State 0 is the dead end, and state 1 the root.
        edges: dict[tuple[int, int], int] = {}
        endings: set[tuple[int, int]] = set()
        for term, code in terms:
            state = 1
            for letter in term:
                state = edges.setdefault((state, columns[letter]), len(edges) + 2)
            endings.add((state, code))
        trie = np.zeros((len(edges) + 2, len(columns) + 1), np.int32)
        for edge, state in edges.items():
            trie[edge] = state
        states, ending_codes = np.array(sorted(endings), np.int64).reshape(-1, 2).T.copy()
        firsts = states.searchsorted(np.arange(len(trie) + 1))
        self._tables: tuple[Table, Table, Ints, Ints]
        self._tables = (_character_table(columns), trie, firsts, ending_codes)

    def find(self, texts: Column) -> tuple[Ints, Ints]:
        """Pairs of a row and an index into `tags`, each once, with rows ascending."""
        room = 2 * len(texts)
        while True:
            pairs = np.empty((2, room), np.int64)
            last_rows = np.full(len(self.tags), -1)
            count = _find(texts.data, texts.starts, texts.ends, *self._tables, last_rows, pairs)
            if count <= room:
                return pairs[0, :count], pairs[1, :count]
            room = count


def _fold(character: str) -> str:
    if character.isspace():
        return " "
    folded = character.casefold()
    return "'" if character == "’" else folded if len(folded) == 1 else character.lower()[0]


def _character_table(columns: dict[str, int]) -> Table:
    characters = list(map(chr, range(_TABLED)))
    table = np.zeros(_CODE_POINTS, np.int32)
    table[:_TABLED] = [unicodedata.category(each)[0] in "LNM" for each in characters]
    for first, last in (*_UNSPACED, _SELECTORS):
        table[first:last] = 0
    table[ord("_")] = _WORD
    table[list(b"@#$")] = _SIGIL
    table[[ord(each) for each in characters if each.isspace()]] = _BLANK
    for each in {*characters, *columns}:
        if column := columns.get(_fold(each)):
            table[ord(each)] |= column << _FLAG_BITS
    return table


@inlined
def _character(data: Bytes, at: int, end: int, characters: Table) -> tuple[int, int]:
    """The table's entry for the character at `at`, and where the next one starts."""
    point, at = int64(data[uint64(at)]), at + 1
    if point >= 0xC0:
        stop = min(end, at + (1 if point < 0xE0 else 2 if point < 0xF0 else 3))
        point &= 0x1F if point < 0xE0 else 0x0F if point < 0xF0 else 0x07
        while at < stop:
            point, at = min(point << 6 | data[uint64(at)] & 0x3F, _CODE_POINTS - 1), at + 1
    return characters[uint64(point)], at


@kernel
def _find(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    characters: Table,
    trie: Table,
    firsts: Ints,
    codes: Ints,
    last_rows: Ints,
    pairs: Ints,
) -> int:
    """Count the (row, tag) pairs in a column of UTF-8, and store as many as `pairs[2, n]` holds.

    `trie[state, column]` is the next state. The terms that end in a state have the tags
    `codes[firsts[state]:firsts[state + 1]]`. `last_rows` is where each tag was last found.
    """
    count = 0
    for row in range(len(starts)):
        at, end, before = starts[row], ends[row], 0
        while at < end:
            entry, at = _character(data, at, end, characters)
            inside_word = (before & _WORD != 0) & (entry & (_WORD | _SIGIL) != 0)
            state = trie[1, uint64(entry >> _FLAG_BITS)] * (not inside_word)
            before = entry
            ahead = at
            while state:
                following = 0
                if ahead < end:
                    following, ahead = _character(data, ahead, end, characters)
                if not entry & following & _WORD:
                    for index in range(firsts[state], firsts[state + 1]):
                        if last_rows[codes[index]] != row:
                            last_rows[codes[index]] = row
                            if count < pairs.shape[1]:
                                pairs[0, count], pairs[1, count] = row, codes[index]
                            count += 1
                if not entry & following & _BLANK:
                    state = trie[uint64(state), uint64(following >> _FLAG_BITS)]
                entry = following
    return count
