"""The times that feeds write, as epoch milliseconds."""

import contextlib
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import numpy as np

from stream_sentiment.columns import Bytes, Column, Floats, Ints
from stream_sentiment.compiled import copy_bytes, inlined, kernel
from stream_sentiment.feeds.packed import NUMBER
from stream_sentiment.feeds.values import Values

UNKNOWN = -1
# March 1973 to 2100. Within these a number's size tells its unit; beyond them it is no post's time.
EARLIEST, LATEST = 10**11, 4_102_444_800_000

_UNREAD = -2
_LONGEST = 80
# Java's `+02:00[Europe/Paris]` and JavaScript's `GMT+0200 (CEST)` name the zone beside its offset.
_ZONE_NAMES = re.compile(r"GMT(?=[+-]\d{4})|[\[(].*")
_WORD_AFTER_TIME = re.compile(r":\d\d.*[A-Za-z]")
_MONTHS = np.frombuffer(b"JanFebMarAprMayJunJulAugSepOctNovDec", np.uint8)
_DAYS_BEFORE = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_ZERO, _SPACE, _PLUS, _MINUS, _SLASH, _COLON, _DOT, _COMMA, _T, _U, _Z = b"0 +-/:.,TUZ"


def times_of(values: Values) -> Ints:
    numbers = np.zeros(len(values))
    numeric = values.are(NUMBER)
    if numeric.any():
        numbers[numeric] = values.where(numeric).scalars()
    return times_in(values.strings(), numbers)


def times_in(strings: Column, numbers: Floats | None = None) -> Ints:
    """Read each string, or where it is null, the number. UNKNOWN if unreadable or absurd."""
    numbers = np.zeros(len(strings)) if numbers is None else numbers
    times = _times(strings.data, strings.starts, strings.ends, numbers)
    unread = (times == _UNREAD).nonzero()[0]
    if len(unread):
        times[unread] = [_unusual_time(text or b"") for text in strings.take(unread).to_list()]
    return times


def _unusual_time(text: bytes) -> int:
    """The rest of ISO 8601, and RFC 2822 with its relatives: `Wed, 10 Aug 2016 19:40:03 GMT`."""
    spelling = _ZONE_NAMES.sub("", text.decode(errors="replace")).strip()
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with contextlib.suppress(ValueError, OverflowError, IndexError):
            moment = parse(spelling)
            # The parser passes over a word that it does not know, such as CEST or PM.
            if moment.tzinfo or not _WORD_AFTER_TIME.search(spelling):
                time = round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6) // 1000
                return time if EARLIEST <= time < LATEST else UNKNOWN
    return UNKNOWN


@inlined
def _pair(text: Bytes, at: int) -> int:
    """Two digits, or a number so far below zero that any sum with it is too."""
    tens: int = text[at] - _ZERO
    ones: int = text[at + 1] - _ZERO
    return tens * 10 + ones if 0 <= tens <= 9 and 0 <= ones <= 9 else -100_000


@kernel
def _date(text: Bytes, size: int) -> int:
    """ISO 8601, or `Wed Aug 10 19:40:03 +0000 2016`. `text` has 16 zero bytes after `size`."""
    twitter = size == 30 and text[3] == _SPACE and text[25] == _SPACE
    year_at, month = (26, 0) if twitter else (0, _pair(text, 5))
    if twitter:
        for at in range(0, len(_MONTHS), 3):
            if (text[4], text[5], text[6]) == (_MONTHS[at], _MONTHS[at + 1], _MONTHS[at + 2]):
                month = at // 3 + 1
        size = 25
    elif size < 10 or text[4] != text[7] or (text[4] != _MINUS and text[4] != _SLASH):
        return _UNREAD
    # From the day to the zone the two spellings have the same layout.
    year, day = _pair(text, year_at) * 100 + _pair(text, year_at + 2), _pair(text, 8)
    hour = minute = second = millisecond = offset = 0
    at = 10
    if at < size and (text[at] & ~32 == _T or text[at] == _SPACE) and text[13] == _COLON:
        hour, minute, at = _pair(text, 11), _pair(text, 14), 16
        if text[at] == _COLON:
            second, at = _pair(text, 17), 19
        if text[at] == _DOT or text[at] == _COMMA:
            scale, at = 100, at + 1
            while _ZERO <= text[at] <= _ZERO + 9:
                millisecond += (text[at] - _ZERO) * scale
                scale, at = scale // 10, at + 1
        at += text[at] == _SPACE
        if text[at] == _PLUS or text[at] == _MINUS:
            sign, offset, at = 1 if text[at] == _PLUS else -1, _pair(text, at + 1) * 60, at + 3
            if at < size:
                at += text[at] == _COLON
                offset, at = offset + _pair(text, at), at + 2
            if not 0 <= offset < 24 * 60:
                return _UNREAD
            offset *= sign
        elif text[at] & ~32 == _Z:
            at += 1
        elif text[at] == _U and text[at + 1] == _T and text[at + 2] == ord("C"):
            at += 3
    if at != size or not 1 <= month <= 12:
        return _UNREAD
    # Every fourth year is a leap year from 1901 to 2099, and later ones are refused anyway.
    leap = year % 4 == 0
    last_day = _DAYS_BEFORE[month] - _DAYS_BEFORE[month - 1] + (leap and month == 2)
    if not (1 <= day <= last_day and 0 <= hour < 24 and 0 <= minute < 60 and 0 <= second <= 60):
        return UNKNOWN
    days = (year - 1970) * 365 + (year - 1969) // 4 + _DAYS_BEFORE[month - 1] + day - 1
    days += leap and month > 2
    seconds: int = ((days * 24 + hour) * 60 + minute - offset) * 60 + second
    return max(seconds * 1000 + millisecond, UNKNOWN)


@kernel
def _times(data: Bytes, starts: Ints, ends: Ints, numbers: Floats) -> Ints:
    """For a column of strings with `numbers` beside it. _UNREAD is a string in no known layout."""
    times = np.empty(len(starts), np.int64)
    text = np.empty(_LONGEST + 16, np.uint8)
    for row in range(len(starts)):
        start, size, number = starts[row], ends[row] - starts[row], numbers[row]
        time, read, decimals = UNKNOWN, 0, -1
        if size > _LONGEST:
            size = 0
        while read < size:
            byte = data[start + read]
            if _ZERO <= byte <= _ZERO + 9:
                number, decimals = number * 10 + (byte - _ZERO), decimals + (decimals >= 0)
            elif byte == _DOT and decimals < 0:
                decimals = 0
            else:
                break
            read += 1
        if read < size:
            copy_bytes(text, 0, data, start, size)
            for at in range(16):
                text[size + at] = 0
            time = _date(text, size)
        else:
            for _ in range(decimals):
                number /= 10
            if 0 < number < 1e19:
                unit = 1e6 if number < 1e11 else 1e3 if number < 1e14 else 1.0
                time = int((number * unit if number < 1e17 else number / 1e3) + 0.5) // 1000
        times[row] = time if time == _UNREAD or EARLIEST <= time < LATEST else UNKNOWN
    return times
