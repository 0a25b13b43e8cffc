"""Telling JSON, delimited tables and plain text apart."""

import re
from collections.abc import Iterator
from itertools import chain

from stream_sentiment.errors import InputError
from stream_sentiment.files.decoding import checked
from stream_sentiment.files.delimited import delimited_rows
from stream_sentiment.files.header import (
    HEAD_ROWS,
    Head,
    Header,
    find_header,
    head_of,
    no_header,
    table_under,
)
from stream_sentiment.files.messages import json_values, lines_of
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.rows import MessageFile, Rows, Source, Table

HEAD_CHARACTERS = 1 << 18
DELIMITERS = ("\t", ",", ";", "|")
# An array of objects or strings, or an object whose first line does not close it.
SPREAD_JSON = re.compile(r'\s*(\[\s*(\{|"[^"\n]*"\s*[,\]]|\]\s*\Z|\Z)|\{ *\n\s*("|\Z))')
FIRST_LINE_END = re.compile(rb"\S[ \t]*\n")
COMMENTS = re.compile(r"(?:\s*+(?:#|//|```).*+)*+")
JSON_ARRAY = re.compile(r"\s*\[")
JSON_OBJECT = re.compile(r'\s*\{\s*"')


def read_text(chunks: Iterator[bytes], name: str, suffix: str, options: FileOptions) -> Source:
    """What the first lines say the file is, helped by its suffix, unless `options` say it."""
    first = _first_lines(chunks)
    chunks, head = chain([first], chunks), first[: 2 * HEAD_CHARACTERS].decode(errors="replace")
    if head[:1024].count("\0") > max(1, len(head[:1024]) // 8):
        raise InputError(f"{name} is not text. If it is UTF-16, add --encoding utf-16-le")
    chosen = options.format
    start = COMMENTS.sub("", head, 1)
    if chosen in (None, "json") and (
        SPREAD_JSON.match(start) or (suffix == ".json" and JSON_ARRAY.match(start))
    ):
        return MessageFile(name, json_values(chunks, name))
    if chosen == "json" or (not chosen and (JSON_OBJECT.match(start) or "json" in suffix)):
        # A wrong byte spoils only its own record, as it does on a topic.
        return MessageFile(name, lines_of(chunks), is_json=bool(chosen) or "json" in suffix)
    chunks = checked(chunks, options.encoding, name)
    if chosen != "text" and head.strip():
        is_table = bool(chosen or options.delimiter or not options.header or options.labelled)
        layout = _layout(head, name, options, is_table or suffix in (".csv", ".tsv"))
        if layout:
            delimiter, header = layout
            rows = delimited_rows(chunks, delimiter, name, len(header.names))
            return table_under(header, rows, name, delimiter or ",")
    if _may_mix(chosen, suffix):
        return MessageFile(name, lines_of(chunks), is_json=False)
    return _plain(chunks, name)


def _may_mix(chosen: str | None, suffix: str) -> bool:
    """A pipe or a dump of a topic may go on with JSON; a text file's `{` is only a character."""
    return not chosen and suffix != ".txt"


def _first_lines(chunks: Iterator[bytes]) -> bytes:
    """No more than has arrived once there is a whole line, so that a slow pipe is answered."""
    head = b""
    for chunk in chunks:
        head += chunk
        if FIRST_LINE_END.search(head) or len(head) > HEAD_CHARACTERS:
            break
    return head


def _plain(chunks: Iterator[bytes], name: str) -> Table:
    return Table(name, ["text"], (Rows.of_column(b.values, b.lines) for b in lines_of(chunks)))


def _layout(
    text: str, name: str, options: FileOptions, is_table: bool
) -> tuple[str, Header] | None:
    """The delimiter that gives the best header. None for text that is no table."""
    sample = text[:HEAD_CHARACTERS].encode(errors="replace")
    if len(text) > HEAD_CHARACTERS and b"\n" in sample:
        sample = sample[: sample.rindex(b"\n")]
    if options.delimiter or options.format == "tsv":
        delimiters = [options.delimiter or "\t"]
    else:
        delimiters = [d for d in DELIMITERS if d.encode() in sample] + [""]
    heads = {d: head_of(next(delimited_rows([sample + b"\n"], d, name), None)) for d in delimiters}
    layouts = [
        (delimiter, header)
        for delimiter, head in heads.items()
        if (header := find_header(head, options))
        and (is_table or _is_plainly_table(header, head, text, delimiter, options))
    ]
    if layouts:
        return max(layouts, key=lambda layout: _fit(layout[1], heads[layout[0]], layout[0]))
    if is_table:
        head = max(heads.values(), key=lambda head: sum(len(row) > 1 for row in head))
        raise no_header(head, options, name)
    return None


def _fit(header: Header, head: Head, delimiter: str) -> tuple[bool, int, bool, int]:
    """Several columns beat one; then what counts is how many rows have the header's width."""
    width = len(header.names)
    full = sum(len(row) == width for row in head)
    return width > 1, full, not delimiter, width


def _is_plainly_table(
    header: Header, head: Head, text: str, delimiter: str, options: FileOptions
) -> bool:
    """Prose has commas too, and a line of it may start with "Review, ..."."""
    width, body = len(header.names), head[header.skip :]
    if options.text_field:
        return True
    if width == 1:
        return header.skip == 1 and header.names[0].casefold() == "text"
    if not header.skip:
        return delimiter == "\t" or len(body) > 2
    if header.skip > 1 and len(body) < 2:
        return False
    # A row whose last cell is empty is narrower than the header, and still fits it.
    lines = text.split("\n", HEAD_ROWS)[:HEAD_ROWS]
    padded = sum(line.removesuffix('""').rstrip(" ").endswith(delimiter) for line in lines)
    return 2 * (padded + sum(len(row) == width for row in body)) >= len(body)
