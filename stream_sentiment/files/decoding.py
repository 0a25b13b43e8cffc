"""Any text to the UTF-8 lines that the rest of the reader works on."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import webencodings

from stream_sentiment.errors import InputError, SettingsError

ENCODING_HINT = "Name its encoding, such as --encoding windows-1252 for a CSV saved by Excel"
RETURN, LINE_FEED = b"\r\n"


def as_utf8(chunks: Iterator[bytes], encoding: str, source: str) -> Iterator[bytes]:
    """With LF line ends. A byte-order mark outranks `encoding`.

    A byte that does not fit the encoding comes out as invalid UTF-8, so that the reader of each
    format can say where it is.
    """
    try:
        codec = webencodings.Encoding(encoding, codecs.lookup(encoding))
        "".encode(encoding)
    except LookupError:
        raise SettingsError(f"--encoding {encoding!r} is not a known text encoding") from None
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    try:
        # Decoding and encoding again would cost as much as tokenizing.
        if codec.codec_info.name != "utf-8" or not first[:1].isascii():
            texts = webencodings.iter_decode(chunks, codec, errors="surrogateescape")[0]
            chunks = (text.encode(errors="surrogatepass") for text in texts)
        yield from _with_line_feeds(chunks)
    except UnicodeError as error:
        raise InputError(f"{source} cannot be decoded ({error}). {ENCODING_HINT}") from None


def checked(chunks: Iterable[bytes], encoding: str, source: str) -> Iterator[bytes]:
    """The chunks of `as_utf8`, up to the first byte that did not fit the file's encoding."""
    decoder, line = codecs.getincrementaldecoder("utf-8")(), 1
    try:
        for data in chunks:
            codes = np.frombuffer(data, np.uint8)
            # Of a run of ASCII, only the first byte and the line ends bear on the answer.
            wanted = codes >= 0x80
            wanted[1:] = wanted[1:] | wanted[:-1]
            wanted[:1] = True
            line += decoder.decode(codes[wanted | (codes == LINE_FEED)].tobytes()).count("\n")
            yield data
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        raise InputError(f"{source}, line {line}, is not {encoding}. {ENCODING_HINT}") from None


def _with_line_feeds(chunks: Iterable[bytes]) -> Iterator[bytes]:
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
