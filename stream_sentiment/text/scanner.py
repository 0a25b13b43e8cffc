"""Splits folded text into tokens and hashes them, in one pass.

A token is a span of the buffer. A link or an emoticon is first rewritten in place to its usual
spelling. No rule looks further ahead than a host name is long, so time is linear.
"""

import numpy as np

from stream_sentiment.columns import Bytes, Ints
from stream_sentiment.compiled import inlined, kernel
from stream_sentiment.text import lexicon
from stream_sentiment.text.characters import IDEOGRAPH, SYMBOL
from stream_sentiment.text.folding import MARGIN
from stream_sentiment.text.keys import HASH, HASHTAG, JOINED, KEY, NEGATED, NON_LATIN, WORD, Keys
from stream_sentiment.text.lanes import TOPS, first_marked, head, load, within
from stream_sentiment.text.lexicon import (
    ALPHANUMERIC,
    CLASSES,
    DIGIT,
    DOMAINS,
    EYES,
    HANDLE,
    HOST,
    LETTER,
    MOUTH,
    SHY_MOUTH,
    SILENT,
    UPRIGHT_EYE,
)

NEGATION_SCOPE = 4
LONGEST_RUN = 3  # of one emoji or punctuation mark
_LONGEST_HOST = 80
_SPACE = 32
_HTTP = np.uint64(0x70747468)


@inlined
def _mix(value: np.uint64) -> np.uint64:
    value *= np.uint64(0x9E3779B97F4A7C15)
    return (value ^ value >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)


@inlined
def _hash(text: Bytes, start: int, end: int) -> np.uint64:
    value = _mix(head(load(text, start), end - start))
    start += 8
    while start < end:
        value = _mix(value ^ head(load(text, start), end - start))
        start += 8
    return value & HASH


@inlined
def _letters_end(text: Bytes, at: int) -> int:
    """The end of the run of letters and digits, of any script, that starts at `at`."""
    count = 8
    while count == 8:
        lanes = load(text, at)
        letters = within(lanes, ord("a"), ord("z")) | within(lanes, ord("0"), ord("9")) | lanes
        count = first_marked(~letters & TOPS)
        at += count
    return at


@kernel
def _host_end(text: Bytes, start: int) -> int:
    """The end of the host name at `start`, or 0. A missing space, as in `bad.really`, is none."""
    at, label, found = start, start, 0
    while at < start + _LONGEST_HOST:
        if CLASSES[text[at]] & HOST:
            at += 1
            continue
        if at == label:
            break
        if label > start:
            known = text[at] == ord("/") and at - label <= 3 and CLASSES[text[label]] & LETTER != 0
            ending = head(load(text, label), at - label)
            for domain in range(len(DOMAINS)):
                known |= DOMAINS[domain] == ending
            if known and at - start > 4:
                found = at
        if text[at] != ord("."):
            break
        at = label = at + 1
    return found


@kernel
def _link(text: Bytes, start: int, at: int) -> tuple[int, int]:
    """Rewrite the link that runs from `start` past `at` as `http`."""
    while text[at] > _SPACE:
        at += 1
    for place in range(4):
        text[start + place] = _HTTP >> np.uint64(8 * place) & np.uint64(255)
    return start + 4, at


@kernel
def _word(text: Bytes, start: int, end: int) -> tuple[int, int]:
    """A word whose letters stop at a sign: where its token ends, and where to go on."""
    sign = text[end]
    if sign == ord(":") and text[end + 1] == ord("/"):
        scheme = end - 4 - (text[end - 1] == ord("s"))
        if head(load(text, scheme), 4) == _HTTP and scheme >= start:
            return _link(text, start, end) if scheme == start else (scheme, scheme)
        if text[end + 2] == ord("/") and CLASSES[text[end + 3]] & ALPHANUMERIC:
            return _link(text, start, end)
    elif (sign == ord(".") or sign == ord("-")) and CLASSES[text[end + 1]] & ALPHANUMERIC:
        www = end - start == 2 and text[start] == text[start + 1] == ord("w") and sign == ord(".")
        host = _host_end(text, start)
        if www or (host and text[host] == ord("/")):
            return _link(text, start, end)
        if host:
            text[host - 1] = _SPACE  # the sign that follows a bare host is not part of it
            return _link(text, start, host - 1)
    elif sign == ord("@"):
        host = _host_end(text, end + 1)
        if host:
            text[start] = sign
            return start + 1, host
    while True:  # don't, rock'n'roll, f**k
        after = end + (text[end] == ord("'"))
        while text[end] == ord("*") and text[after] == ord("*") and after < end + 6:
            after += 1
        if after == end or not CLASSES[text[after]] & LETTER:
            hyphen = text[end] == ord("-") and CLASSES[text[end + 1]] & ALPHANUMERIC != 0
            return end, end + hyphen
        end = _letters_end(text, after)


@kernel
def _handle_end(text: Bytes, start: int) -> int:
    """The end of `@name`, `@name.bsky.social` or `@name@host.example`."""
    at = start + 1
    while CLASSES[text[at]] & HANDLE:
        at += 1
    if text[at] == ord("@"):
        return max(at, _host_end(text, at + 1))
    if text[at] == ord(".") or text[at] == ord("-"):
        return max(at, _host_end(text, start + 1))
    return at


@kernel
def _sign(text: Bytes, start: int) -> tuple[int, int]:
    """An emoticon or a single ASCII sign: where its token ends, and where to go on."""
    first, second = text[start], text[start + 1]
    attached = CLASSES[text[start - 1]] & ALPHANUMERIC != 0
    if first == ord("@") and CLASSES[second] & HANDLE:
        return start + 1, _handle_end(text, start)
    if CLASSES[first] & UPRIGHT_EYE and (second == ord("_") or second == ord(".")):  # -_- >.<
        at = start + 2
        while text[at] == ord("_"):
            at += 1
        if CLASSES[text[at]] & UPRIGHT_EYE and not CLASSES[text[at + 1]] & ALPHANUMERIC:
            text[start + 1], text[start + 2] = ord("_"), text[at]
            return start + 3, at + 1
    if (first == ord("(") or first == ord(")")) and text[start - 1] <= _SPACE:  # (: )-:
        at = start + 1 + (second == ord("-"))
        if CLASSES[text[at]] & EYES and text[at + 1] <= _SPACE:
            text[start], text[start + 1] = text[at], first ^ 1
            return start + 2, at + 1
    heart = first == ord("<")
    if heart or CLASSES[first] & EYES:
        kept = start + 1 + (second == (ord("/") if heart else ord("'")))  # </3 :'(
        at = kept + (not heart and text[kept] == ord("-"))
        mouth = text[at]
        if mouth == ord("3") if heart else CLASSES[mouth] & (MOUTH | SHY_MOUTH) != 0:
            while text[at] == mouth:
                at += 1
            followed = CLASSES[text[at]] & ALPHANUMERIC != 0
            if mouth == ord(")") or mouth == ord("("):
                face = not (attached and followed)
            else:
                face = not followed and (heart or not attached or CLASSES[mouth] & MOUTH != 0)
            if face:
                text[kept] = mouth
                return kept + 1, at
    return start + 1, start + 1


@kernel
def scan(text: Bytes, stops: Ints, spans: Ints) -> tuple[Keys, Keys, Ints]:
    """Each token, its pair with the token before it, and how many tokens there are up to each row.

    `text` and `stops` are as `fold` returns them. Unless it is empty, `spans` gets the start and
    end of each token in turn.
    """
    room = stops[-1] if len(stops) else 0
    tokens = np.empty(room, np.uint64)
    pairs = np.empty(room, np.uint64)
    counts = np.empty(len(stops), np.int64)
    at, count = MARGIN, 0
    for row in range(len(stops)):
        previous, scope, run = np.uint64(0), 0, 0
        stop = stops[row]
        while at < stop:
            start, end = at, _letters_end(text, at)
            lead = text[start]
            if end > start:
                at = end + 1
                if text[end] != _SPACE:
                    end, at = _word(text, start, end)
                spelling = head(load(text, start), end - start)
                entry = (spelling * lexicon.SPREAD) >> lexicon.ROLE_SHIFT
                role = lexicon.ROLES[entry] * (lexicon.ROLE_WORDS[entry] == spelling)
                facts = np.uint64(min(end - start, 15)) | WORD
                facts |= HASHTAG * np.uint64(text[start - 1] == ord("#"))
                facts |= NON_LATIN * np.uint64(lead >= 0xCE)
                facts *= np.uint64((CLASSES[lead] & DIGIT == 0) & (role != lexicon.PLACEHOLDER))
                key = _hash(text, start, end)
                token = key | NEGATED * np.uint64((scope > 0) & (role == 0))
                scope = (scope - 1) * (role == 0) + NEGATION_SCOPE * (role == lexicon.NEGATION)
                run = 0
            elif CLASSES[lead] & SILENT:
                at += 1
                continue
            else:
                facts = np.uint64(0)
                if lead == SYMBOL:
                    start += 1
                    end = at = start + 2 + (text[start] >= 0xE0) + (text[start] >= 0xF0)
                elif lead == IDEOGRAPH:
                    start = end = start + 1
                    while text[end] >= 0x80:
                        end += 1
                    at = end
                    joined = text[end] == IDEOGRAPH or text[start - 5] == IDEOGRAPH
                    facts = np.uint64(3) | WORD | NON_LATIN | JOINED * np.uint64(joined)
                else:
                    end, at = _sign(text, start)
                at += text[at] == _SPACE
                token = key = _hash(text, start, end)
                scope *= lead == ord('"')
                run = (run + 1) * (key == previous)
                if run >= LONGEST_RUN:
                    continue
            tokens[count] = token | facts
            pairs[count] = _mix(previous * np.uint64(3) + token + np.uint64(1)) & KEY
            if len(spans):
                spans[2 * count], spans[2 * count + 1] = start, end
            previous = key
            count += 1
        counts[row] = count
        at = stop + 2
    return tokens[:count], pairs[:count], counts


@kernel
def hash_spans(text: Bytes, starts: Ints, ends: Ints) -> Keys:
    """The key of each span. None is empty, and eight more bytes follow the last."""
    keys = np.empty(len(starts), np.uint64)
    for row in range(len(starts)):
        keys[row] = _hash(text, starts[row], ends[row])
    return keys
