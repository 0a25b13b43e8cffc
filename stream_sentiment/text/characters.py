"""What each Unicode character is replaced by before a text is split into tokens.

Working out all of Unicode would slow every start, so the table is filled one block at a time,
when a text first needs that block.
"""

import string
import unicodedata

import numpy as np

from stream_sentiment.columns import Mask

# Control codes put in front of a character, which spare the scanner a table of its own.
SYMBOL = 1  # an emoji or another sign: a token by itself
IDEOGRAPH = 2  # of a script written without spaces: a word by itself

BLOCK_BITS = 7
END = 0x33800  # past the last ideograph there are only tags, selectors and private use
WIDTH = 16
GROWTH = 4  # a replacement has at most this many bytes for each byte that it replaces

# Row `code` has the replacement's size in its first byte, then the replacement in UTF-8.
REPLACEMENTS = np.zeros((END, WIDTH), np.uint8)
FILLED = np.zeros(END >> BLOCK_BITS, np.bool_)

_LOOK_ALIKES = {
    **dict.fromkeys("`´ʹʻʼ‘’‚‛′＇｀", "'"),
    **dict.fromkeys("«»“”„‟″", '"'),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("‒–—―", " - "),
    **dict(zip("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ", string.ascii_lowercase, strict=True)),
    **dict.fromkeys("™℠\ufffc\ufffd\u2800", " "),
    "⁄": "/",
    "。": ".",
    "、": ",",
}
_DECORATIONS = (
    (0x0305, 0x0305),  # overline
    (0x0332, 0x0338),  # underlines and strokes
    (0x034F, 0x034F),  # grapheme joiner
    (0x0640, 0x0640),  # Arabic elongation
    (0x20D0, 0x20FF),  # keycaps and other enclosures
    (0x2640, 0x2640),  # the female and male signs that end many emoji sequences
    (0x2642, 0x2642),
    (0xFE00, 0xFE0F),  # variation selectors
    (0x1F3FB, 0x1F3FF),  # skin tones
    (0x1F9B0, 0x1F9B3),  # hair styles
)
_DROPPED = frozenset(code for low, high in _DECORATIONS for code in range(low, high + 1))


def _classed(character: str) -> str:
    code, category = ord(character), unicodedata.category(character)
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    if category == "Cf" or code in _DROPPED:
        return ""
    if category in ("Cc", "Cs", "Co") or category[0] == "Z":
        return " "
    if code < 0x80:
        return character
    # By range, so that emoji and ideographs newer than this Python are still told apart.
    if 0x1F000 <= code < 0x20000 or category[0] in "PS":
        return f"{SYMBOL:c}{character} "  # or its last byte would pass for a letter
    if (0x3040 <= code < 0xA000 and category[0] != "M") or code >= 0x20000:
        return f"{IDEOGRAPH:c}{character}"
    return character


def replacement(character: str) -> bytes:
    """The character without its case, its styling or its compatibility form, and decomposed."""
    plain = character
    if character not in _LOOK_ALIKES:
        plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", plain).casefold())
    folded = "".join(map(_classed, plain)).encode()
    room = min(WIDTH - 1, GROWTH * len(character.encode(errors="surrogatepass")))
    return folded if len(folded) <= room else _classed(character).encode()


def fill(blocks: Mask) -> None:
    """Work out the chosen blocks. Safe while other threads read the table."""
    for block in np.flatnonzero(blocks).tolist():
        first, end = block << BLOCK_BITS, (block + 1) << BLOCK_BITS
        found = (replacement(chr(code)) for code in range(first, end))
        rows = b"".join((bytes([len(row)]) + row).ljust(WIDTH) for row in found)
        REPLACEMENTS[first:end] = np.frombuffer(rows, np.uint8).reshape(-1, WIDTH)
        FILLED[block] = True
