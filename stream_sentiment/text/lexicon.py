"""The characters and words that the scanner treats specially, as tables that it can index.

They are compiled into the scanner: delete `text/__pycache__` after changing one.
"""

import string

import numpy as np

from stream_sentiment.text.keys import NON_LATIN, WORD
from stream_sentiment.text.lanes import packed

LETTER, DIGIT, HANDLE, HOST, SILENT, EYES, UPRIGHT_EYE, MOUTH, SHY_MOUTH = (
    1 << bit for bit in range(9)
)
ALPHANUMERIC = LETTER | DIGIT

_NON_ASCII = bytes(range(128, 256)).decode("latin-1")
_MEMBERS = {
    LETTER: string.ascii_lowercase + _NON_ASCII,
    DIGIT: string.digits,
    HANDLE: string.ascii_lowercase + string.digits + "_" + _NON_ASCII,
    HOST: string.ascii_lowercase + string.digits + "-_",
    SILENT: " #'_",
    EYES: ":;=",
    UPRIGHT_EYE: "^-><;*@=",
    MOUTH: ")(][dp/\\|*",
    SHY_MOUTH: "osc3$@x",  # a mouth only when a space comes first: `size:s` and `10:3` have none
}
CLASSES = np.array(
    [sum(bit for bit, members in _MEMBERS.items() if chr(byte) in members) for byte in range(256)],
    np.int16,
)

# What a word's first byte says of it. A number is no word.
LEAD_FACTS = np.zeros(256, np.int16)
LEAD_FACTS[ord("a") :] = WORD
LEAD_FACTS[0xCE:] = WORD | NON_LATIN

# Endings that make a host name without a scheme or a path. None is a common English word.
_DOMAINS = "com org net edu gov io co ly tv fm uk de fr ca au eu nl jp dev xyz social example"
DOMAINS = np.array([packed(domain) for domain in _DOMAINS.split()], np.uint64)

NEGATION, CONTRAST, PLACEHOLDER = 1, 2, 3
_AUXILIARIES = "ai are ca could did do does had has have is must need should was were wo would"
_NEGATIONS = "no not never nor neither none nobody nothing nowhere cannot without hardly barely"
WORD_ROLES = {
    **dict.fromkeys(_NEGATIONS.split(), NEGATION),
    **{verb + ending: NEGATION for verb in _AUXILIARIES.split() for ending in ("n't", "nt")},
    **dict.fromkeys(("but", "however", "though", "although", "because"), CONTRAST),
    **dict.fromkeys(("http", "https", "@"), PLACEHOLDER),
}

# A word's entry is the top bits of its first eight bytes times SPREAD. No two words share one.
SPREAD = np.uint64(0x546E197B63C3817D)
ROLE_SHIFT = np.uint64(56)
_SPELLINGS = np.array([packed(word) for word in WORD_ROLES], np.uint64)
ROLE_WORDS = np.zeros(256, np.uint64)
ROLE_WORDS[_SPELLINGS * SPREAD >> ROLE_SHIFT] = _SPELLINGS
ROLES = np.zeros(256, np.int8)
ROLES[_SPELLINGS * SPREAD >> ROLE_SHIFT] = list(WORD_ROLES.values())
