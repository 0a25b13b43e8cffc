"""Makes the different ways of typing the same text into the same bytes.

HTML entities are decoded, characters are replaced as `characters` says, a letter typed three
times or more is cut to two, and bytes that are not UTF-8 become spaces.
"""

from html.entities import name2codepoint

import numpy as np

from stream_sentiment.columns import Bytes, Column, Ints, Mask
from stream_sentiment.compiled import inlined, kernel
from stream_sentiment.text import characters
from stream_sentiment.text.characters import BLOCK_BITS, END, GROWTH
from stream_sentiment.text.lanes import ONES, TOPS, first_marked, load, packed, store, within

MARGIN = 16
_SPACE = 32
_SPACES = ONES * np.uint64(_SPACE)
_ZERO_WIDTH_SPACE = 0x200B
_ENTITIES = {"amp": 38, "lt": 60, "gt": 62, "quot": 34, "apos": 39, "AMP": 38} | name2codepoint
_ENTITY_NAMES = np.array([packed(name) for name in _ENTITIES], np.int64)
_ENTITY_CODES = np.array(list(_ENTITIES.values()), np.int64)


@inlined
def _decode(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """The character at `at` and the place after it. A byte that starts none is a space."""
    lead = np.int64(data[at])
    size = 1 + (lead >= 0xC2) + (lead >= 0xE0) + (lead >= 0xF0)
    valid = lead < 0x80 or (0xC2 <= lead <= 0xF4 and at + size <= end)
    code = lead if size == 1 else lead & (0x7F >> size)
    if valid:
        for following in range(at + 1, at + size):
            valid &= data[following] & 0xC0 == 0x80
            code = code << 6 | data[following] & 0x3F
    overlong = (size == 3 and code < 0x800) or (size == 4 and code < 0x10000)
    return (code, at + size) if valid and not overlong else (_SPACE, at + 1)  # type: ignore[return-value]


@inlined
def _entity(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """The character named by what follows an `&` and the place after it; else `&` and `at`."""
    stop, name = at, 0
    while stop < min(end, at + 8) and data[stop] != ord(";"):
        name |= (data[stop] & 0x7F) << 8 * (stop - at)
        stop += 1
    code = -1
    if at + 1 < stop < end and data[stop] == ord(";"):
        if data[at] == ord("#"):
            base = 16 if data[at + 1] | 32 == ord("x") else 10
            code = 0
            for place in range(at + 1 + base // 16, stop):
                byte = data[place] | 32
                digit = byte - 48 if byte <= 57 else byte - 87
                code = code * base + digit if code >= 0 and 0 <= digit < base else -1
        else:
            for entry in range(len(_ENTITY_NAMES)):
                if _ENTITY_NAMES[entry] == name:
                    code = _ENTITY_CODES[entry]
                    break
    return (code, stop + 1) if code > 0 else (ord("&"), at)


@inlined
def _squeezed(text: Bytes, size: int, width: int) -> int:
    """`size`, less the last character (of `width` bytes) if that is the third of a run."""
    lead = text[size - width]
    if lead == 0xCC:  # an accent repeats together with its letter
        width = 3
    same = lead >= ord("a") and (lead <= ord("z") or lead >= 0x80)
    for place in range(size - 2 * width, size):
        same &= text[place] == text[place - width]
    return size - width if same else size


@kernel
def _fold(
    data: Bytes, starts: Ints, ends: Ints, replacements: Bytes, filled: Mask
) -> tuple[Bytes, Ints, Mask]:
    """Fold the rows of a column. Also returns the blocks to fill first: mostly an empty array."""
    room = 3 * MARGIN
    for row in range(len(starts)):
        room += GROWTH * (ends[row] - starts[row]) + 2
    text = np.empty(room, np.uint8)
    stops = np.empty(len(starts), np.int64)
    wanted = np.zeros(len(filled), np.bool_)
    complete = True
    store(text, 0, _SPACES)
    store(text, 8, _SPACES)
    size = MARGIN
    for row in range(len(starts)):
        at, end = starts[row], ends[row]
        while at < end:
            before = np.uint64(text[size - 1]) << np.uint64(8) | np.uint64(text[size - 2])
            while at + 8 <= len(data):
                lanes = load(data, at)
                lanes |= within(lanes, ord("A"), ord("Z")) >> np.uint64(2)
                store(text, size, lanes)
                changes = lanes ^ (lanes << np.uint64(8) | before >> np.uint64(8))
                changes |= lanes ^ (lanes << np.uint64(16) | before)
                special = within(changes, 0, 0) & within(lanes, ord("a"), ord("z"))
                special |= within(lanes, 32, 126) ^ TOPS
                special |= within(lanes, ord("&"), ord("&")) | within(lanes, ord("`"), ord("`"))
                if special or at + 8 >= end:
                    plain = min(first_marked(special), end - at)
                    at, size = at + plain, size + plain
                    break
                at, size, before = at + 8, size + 8, lanes >> np.uint64(48)
            if at == end:
                break
            code, at = _decode(data, at, end)
            while code == ord("&"):  # a loop, because feeds escape what was escaped already
                code, after = _entity(data, at, end)
                if after == at:
                    break
                at = after
            if code >= END:
                code = _ZERO_WIDTH_SPACE if code >> 12 == 0xE0 else _SPACE
            if not filled[code >> BLOCK_BITS]:
                wanted[code >> BLOCK_BITS] = True
                complete = False
                continue
            last, width = replacements[code, 0], 0
            for place in range(1, last + 1):
                text[size] = replacements[code, place]
                size, width = size + 1, width + 1
                if place == last or replacements[code, place + 1] & 0xC0 != 0x80:
                    size, width = _squeezed(text, size, width), 0
        stops[row] = size
        store(text, size, _SPACES)
        size += 2
    store(text, size, _SPACES)
    store(text, size + 8, _SPACES)
    return text, stops, wanted[: 0 if complete else len(wanted)]


def fold(texts: Column) -> tuple[Bytes, Ints]:
    """The folded texts in one buffer, and where each stops. A null is an empty text.

    The first starts at `MARGIN`. Two spaces follow each, and `MARGIN` spaces lie at both ends,
    so that the scanner can look around without checking where it is.
    """
    while True:
        text, stops, wanted = _fold(
            texts.data, texts.starts, texts.ends, characters.REPLACEMENTS, characters.FILLED
        )
        if not len(wanted):
            return text, stops
        characters.fill(wanted)
