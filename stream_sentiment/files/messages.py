"""Files of messages: one a line, or JSON spread over lines."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from stream_sentiment.columns import Column
from stream_sentiment.errors import InputError
from stream_sentiment.files.rows import Lines

# Well past what the pipeline takes, so a line that is cut here is still refused there.
LONGEST_MESSAGE = 4 << 20
LINE_FEED, SPACE = b"\n "
BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")


def lines_of(chunks: Iterable[bytes]) -> Iterator[Lines]:
    """The lines that are not blank."""
    rest, line = b"", 1
    for chunk in chain(chunks, [b"\n"]):
        text = rest + chunk
        data = np.frombuffer(text, np.uint8)
        ends = np.flatnonzero(data == LINE_FEED)
        if not len(ends):
            rest = text[:LONGEST_MESSAGE]
            continue
        rest = text[ends[-1] + 1 :]
        starts = np.concatenate(([0], ends[:-1] + 1))
        filled = data[starts] > SPACE
        for row in np.flatnonzero(~filled & (ends > starts)).tolist():
            filled[row] = not text[starts[row] : ends[row]].isspace()
        if filled.any():
            yield Lines(Column(data, starts[filled], ends[filled]), line + np.flatnonzero(filled))
        line += len(ends)


def json_values(chunks: Iterable[bytes], source: str) -> Iterator[Lines]:
    """The items of a JSON array, or indented objects one after another."""
    decoder = json.JSONDecoder(parse_int=str)
    rest, line, depth = "", 1, 0
    for chunk in chain(codecs.iterdecode(chunks, "utf-8", "surrogateescape"), [None]):
        text, at = rest + (chunk or ""), 0
        values, lines, problem = [], [], None
        while at < len(text):
            gap = BETWEEN_VALUES.match(text, at)[0]  # type: ignore[index]
            at, line = at + len(gap), line + gap.count("\n")
            depth += gap.count("[") - gap.count("]")
            if depth > 1:
                raise InputError(f"{source}, line {line}, has an array where a record should be")
            if at == len(text):
                break
            try:
                _, end = decoder.raw_decode(text, at)
            except json.JSONDecodeError as error:
                bad_line = line + text.count("\n", at, error.pos)
                problem = f"{source}, line {bad_line}, is not valid JSON: {error.msg}"
                break
            except RecursionError:
                raise InputError(f"{source}, line {line}, is nested too deeply") from None
            if end == len(text) and chunk is not None and text[-1].isdigit():
                break
            values.append(_as_message(text[at:end]))
            lines.append(line)
            at, line = end, line + text.count("\n", at, end)
        rest = text[at:]
        if values:
            yield Lines(Column.of(values), np.array(lines, np.int64))
        if len(rest) > LONGEST_MESSAGE:
            raise InputError(f"{source}, line {line}, starts a record that is broken or over 4 MiB")
        if problem and chunk is None:
            raise InputError(problem)
    if depth:
        raise InputError(f"{source} ends before its JSON array does")


def _as_message(value: str) -> bytes:
    message = f'{{"text":{value}}}' if value.startswith('"') else value
    return message.encode(errors="surrogateescape")
