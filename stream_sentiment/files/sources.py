"""Opening whatever a user names."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from stream_sentiment.errors import InputError
from stream_sentiment.files.corpora import CORPUS_NAME, read_corpus, read_folder
from stream_sentiment.files.decoding import as_utf8
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.rows import Source
from stream_sentiment.files.text_formats import read_text
from stream_sentiment.files.typed_formats import read_parquet, read_workbook

STANDARD_INPUT = "-"
CHUNK_BYTES = 1 << 20
UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9]1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
PACKED_SUFFIX = re.compile(r"\.(gz|bz2|xz)$")
WORKBOOK, PARQUET, OLD_WORKBOOK = b"PK\x03\x04", b"PAR1\x15", b"\xd0\xcf\x11\xe0"


@contextmanager
def open_source(source: str, options: FileOptions) -> Iterator[Source]:
    """A file, `-`, a folder of class folders, or an NLTK corpus. Its batches are read lazily."""
    path = Path(source)
    if (corpus := CORPUS_NAME.fullmatch(source)) and not path.exists():
        yield read_corpus(corpus[1], corpus[2])
        return
    name = "standard input" if source == STANDARD_INPUT else source
    with ExitStack() as stack:
        with _reading(name):
            opened: Source
            if source == STANDARD_INPUT:
                opened = _read_stream(sys.stdin.buffer, name, options)
            elif path.is_dir():
                opened = read_folder(path, options)
            else:
                opened = _read_stream(stack.enter_context(path.open("rb")), name, options)
        yield opened


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{name} cannot be read: {reason}") from None


def _read_stream(stream: Any, name: str, options: FileOptions) -> Source:
    if not hasattr(stream, "peek"):
        stream = io.BufferedReader(stream)
    is_pipe = not stream.seekable()
    start = stream.peek(8)
    for magic, unpack in UNPACKERS.items():
        if re.match(magic, start):
            stream = unpack(stream)
            start = stream.peek(8)
            break
    if start.startswith(OLD_WORKBOOK):
        raise InputError(f"{name} is an old or encrypted workbook. Save it as .xlsx or CSV")
    if start.startswith((WORKBOOK, PARQUET)):
        # Both keep their index at the end.
        whole = io.BytesIO(stream.read()) if is_pipe else stream
        is_parquet = start.startswith(PARQUET)
        return read_parquet(whole, name) if is_parquet else read_workbook(whole, name, options)
    read = stream.read1 if is_pipe else stream.read
    chunks = as_utf8(_chunks(read, name), options.encoding, name)
    return read_text(chunks, name, Path(PACKED_SUFFIX.sub("", name.lower())).suffix, options)


def _chunks(read: Callable[[int], bytes], name: str) -> Iterator[bytes]:
    with _reading(name):
        while chunk := read(CHUNK_BYTES):
            yield chunk
