"""Decompression that stops at a limit, which kafka-python's own does not."""

import threading
import zlib
from collections.abc import Iterator

import cramjam
import lz4.frame
import zstandard

# What a codec raises on bytes that it cannot read; lz4 has no class of its own.
CODEC_ERRORS = (zlib.error, cramjam.DecompressionError, zstandard.ZstdError, RuntimeError)
_JAVA_SNAPPY = b"\x82SNAPPY\0"
_STEP = 1 << 16

# None stands for a piece that is known to be too large without unpacking it.
Pieces = Iterator[bytes | None]


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.zstd = zstandard.ZstdDecompressor()


_contexts = _PerThread()


def decompress(codec: int, data: memoryview, limit: int) -> bytes | None:
    """The bytes, or None if there are more than `limit`. Raises one of `CODEC_ERRORS`."""
    if codec not in _CODECS:
        raise RuntimeError(f"unknown codec {codec}")
    pieces, size = [], 0
    for piece in _CODECS[codec](data, limit):
        if piece is None or (size := size + len(piece)) > limit:
            return None
        pieces.append(piece)
    return b"".join(pieces)


def _gzip(data: memoryview, limit: int) -> Pieces:
    rest = bytes(data)
    while rest:
        member = zlib.decompressobj(wbits=31)
        yield member.decompress(rest, limit + 1)
        rest = member.unused_data


def _snappy(data: memoryview, limit: int) -> Pieces:
    # Java's client frames its blocks with their sizes; librdkafka writes a single bare one.
    blocks = [data]
    if data[:8] == _JAVA_SNAPPY:
        blocks, at = [], 16
        while at < len(data):
            start = at + 4
            at = start + int.from_bytes(data[at:start])
            blocks.append(data[start:at])
    for block in blocks:
        fits = cramjam.snappy.decompress_raw_len(block) <= limit
        yield bytes(cramjam.snappy.decompress_raw(block)) if fits else None


def _lz4(data: memoryview, limit: int) -> Pieces:
    context = lz4.frame.create_decompression_context()
    while True:
        piece, used, ended = lz4.frame.decompress_chunk(context, data, max_length=_STEP)
        yield piece
        data = data[used:]
        if (ended and not data) or not (piece or used):
            return


def _zstd(data: memoryview, limit: int) -> Pieces:
    reader = _contexts.zstd.stream_reader(data, read_across_frames=True)
    while piece := reader.read(_STEP):
        yield piece


_CODECS = {1: _gzip, 2: _snappy, 3: _lz4, 4: _zstd}
