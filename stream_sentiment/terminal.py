"""Text made safe to show: other people's posts, and addresses that hold secrets."""

import re

# Control codes (escape sequences start with one), line breaks, the marks that reorder a line,
# and the halves of surrogate pairs, which cannot be encoded.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""One line that a terminal can only display: ESC becomes `\x1b`, a line break `\n`."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(data: bytes) -> bytes:
    """UTF-8 that keeps its line feeds, and has no other control codes."""
    lines = data.decode(errors="replace").replace("\r\n", "\n").split("\n")
    return "\n".join(map(printable, lines)).encode()


def without_credentials(url: str) -> str:
    """A URL's login and its query, which may be a signature, become `***`. A path is kept."""
    scheme, separator, rest = url.partition("://")
    # A secret key may hold a slash, so the login reaches to the last `@` before the query.
    return scheme + separator + re.sub(r"^[^?]*(?=@)|(?<=\?).+", "***", rest)
