"""Bytes to text, and text to the UTF-8 lines that the rest of the reader works on."""

import codecs
from collections.abc import Iterable, Iterator

import numpy as np
import webencodings

from stream_sentiment.errors import InputError, SettingsError

ENCODING_HINT = "Name its encoding, such as --encoding windows-1252 for a CSV saved by Excel"
RETURN, LINE_FEED = b"\r\n"


def decoded(chunks: Iterable[bytes], encoding: str, source: str) -> Iterator[str]:
    """A byte-order mark outranks `encoding`.

    A byte that does not fit the encoding is kept as a lone surrogate, so that the reader of each
    format can say where it is.
    """
    try:
        codec = webencodings.Encoding(encoding, codecs.lookup(encoding))
        "".encode(encoding)
    except LookupError:
        raise SettingsError(f"--encoding {encoding!r} is not a known text encoding") from None
    try:
        yield from webencodings.iter_decode(chunks, codec, errors="surrogateescape")[0]
    except UnicodeError as error:
        raise InputError(f"{source} cannot be decoded ({error}). {ENCODING_HINT}") from None


def checked_utf8(texts: Iterable[str], encoding: str, source: str) -> Iterator[bytes]:
    """The text with LF line ends, up to the first byte that did not fit the file's encoding."""
    line = 1
    try:
        for data in with_line_feeds(text.encode() for text in texts):
            line += np.count_nonzero(np.frombuffer(data, np.uint8) == LINE_FEED)
            yield data
    except UnicodeEncodeError as error:
        before = error.object[: error.start]
        line += before.count("\n") or before.count("\r")
        raise InputError(f"{source}, line {line}, is not {encoding}. {ENCODING_HINT}") from None


def with_line_feeds(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """CRLF and CR become LF. Python's universal newlines would cost as much as tokenizing."""
    after_return = False
    for chunk in filter(None, chunks):
        data = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = data.endswith(b"\r")
        if b"\r" in data:
            codes = np.frombuffer(data, np.uint8)
            if ((codes[:-1] == RETURN) > (codes[1:] == LINE_FEED)).any():
                data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            else:
                data = data.replace(b"\r", b"") + b"\n" * after_return
        yield data
