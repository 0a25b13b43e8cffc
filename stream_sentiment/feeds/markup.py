"""HTML and its entities to plain text. Both work on many texts at once: see `rewritten`."""

import functools
import html
import re

_ENTITY = re.compile(rb"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_BREAK = re.compile(rb"<(?:br ?/?>|/(?:p|div|li|blockquote|pre|h[1-6])>(?!\xff))")
_TAG = re.compile(rb"<[/A-Za-z][^<>\xff]*+>")


def without_entities(texts: bytes) -> bytes:
    return _ENTITY.sub(lambda entity: _character(entity[0]), texts)


def without_html(texts: bytes) -> bytes:
    """Other tags leave no space, since a mention or a link is split over several."""
    return without_entities(_TAG.sub(b"", _BREAK.sub(b"\n", texts)))


@functools.lru_cache(maxsize=256)
def _character(entity: bytes) -> bytes:
    return html.unescape(entity.decode()).encode()
