"""The layout of a feature key, and of a token: a key with facts about its word in the low bits.

A key is a 47-bit hash of a token's spelling, or of two neighbouring tokens, and one bit that
says whether a negation governs it. Model files hold keys, so a change to how they are made
needs a new tokenizer name in the manifest.
"""

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]

KEY = np.uint64(0xFFFF_FFFF_FFFF_0000)
NEGATED = np.uint64(1 << 16)
HASH = KEY & ~NEGATED

FACTS = np.uint64(0xFF)
SIZE = np.uint64(0x0F)  # of a word, in bytes, at most 15
WORD = np.uint64(0x10)  # not a number, link, handle, emoji or punctuation mark
HASHTAG = np.uint64(0x20)
NON_LATIN = np.uint64(0x40)
JOINED = np.uint64(0x80)  # an ideograph next to another
