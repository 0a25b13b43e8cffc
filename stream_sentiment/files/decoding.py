"""Bytes to text, a chunk at a time."""

import codecs
import io
from collections.abc import Iterable, Iterator

import webencodings

from stream_sentiment.errors import InputError, SettingsError

ENCODING_HINT = "Name its encoding, such as --encoding windows-1252 for a CSV saved by Excel"


def decoded(chunks: Iterable[bytes], encoding: str, source: str) -> Iterator[str]:
    """Text whose lines end in LF. A byte-order mark outranks `encoding`.

    A byte that does not fit the encoding is kept as a lone surrogate, so that the reader of each
    format can say where it is.
    """
    try:
        codec = webencodings.Encoding(encoding, codecs.lookup(encoding))
        "".encode(encoding)
    except LookupError:
        raise SettingsError(f"--encoding {encoding!r} is not a known text encoding") from None
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    try:
        texts, _ = webencodings.iter_decode(chunks, codec, errors="surrogateescape")
        for text in texts:
            yield line_ends.decode(text)
    except UnicodeError as error:
        raise InputError(f"{source} cannot be decoded ({error}). {ENCODING_HINT}") from None
    yield line_ends.decode("", final=True)


def checked_utf8(texts: Iterable[str], encoding: str, source: str) -> Iterator[bytes]:
    """The text as UTF-8, up to the first byte that did not fit the file's encoding."""
    line = 1
    for text in texts:
        try:
            data = text.encode()
        except UnicodeEncodeError as error:
            line += text.count("\n", 0, error.start)
            raise InputError(f"{source}, line {line}, is not {encoding}. {ENCODING_HINT}") from None
        line += data.count(b"\n")
        yield data
