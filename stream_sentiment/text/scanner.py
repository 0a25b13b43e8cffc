"""Splits folded text into tokens and hashes them, in one pass.

A token is a span of the buffer. A link or an emoticon is first rewritten in place to its usual
spelling. No rule looks further ahead than a host name is long, so time is linear.
"""

import numpy as np

from stream_sentiment.columns import Bytes, Ints
from stream_sentiment.compiled import byte_at, inlined, kernel
from stream_sentiment.text import lexicon
from stream_sentiment.text.characters import IDEOGRAPH, SYMBOL
from stream_sentiment.text.folding import MARGIN
from stream_sentiment.text.keys import HASH, HASHTAG, JOINED, KEY, NEGATED, NON_LATIN, WORD, Keys
from stream_sentiment.text.lanes import TOPS, first_marked, head, load, packed, within
from stream_sentiment.text.lexicon import (
    ALPHANUMERIC,
    CLASSES,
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
_HTTP = np.uint64(packed("http"))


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
def _pair(first: np.uint64, second: np.uint64) -> np.uint64:
    return _mix((first & HASH) * np.uint64(3) + (second & KEY) + np.uint64(1)) & KEY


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
    count = 8
    while count == 8:
        count = first_marked(within(load(text, at), 0, _SPACE))
        at += count
    text[start], text[start + 1] = ord("h"), ord("t")
    text[start + 2], text[start + 3] = ord("t"), ord("p")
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
    at = _letters_end(text, start + 1)
    while text[at] == ord("_"):
        at = _letters_end(text, at + 1)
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
def _other(text: Bytes, start: int) -> tuple[int, int, int, np.uint64]:
    """A token that starts with no letter or digit: its span, where to go on, and its facts."""
    if text[start] == SYMBOL:
        end = start + 3 + (text[start + 1] >= 0xE0) + (text[start + 1] >= 0xF0)
        return start + 1, end, end, np.uint64(0)
    if text[start] == IDEOGRAPH:
        end = start + 1
        while text[end] >= 0x80:
            end += 1
        joined = text[end] == IDEOGRAPH or text[start - 4] == IDEOGRAPH
        return start + 1, end, end, np.uint64(3) | WORD | NON_LATIN | JOINED * np.uint64(joined)
    end, at = _sign(text, start)
    return start, end, at, np.uint64(0)


@kernel
def _pairs(tokens: Keys, counts: Ints) -> Keys:
    """The key of each token together with the one before it, or with the start of its text."""
    pairs = np.empty(len(tokens), np.uint64)
    for before in range(len(tokens) - 1):
        pairs[before + 1] = _pair(tokens[before], tokens[before + 1])
    first = 0
    for end in counts:
        if end > first:
            pairs[first] = _pair(np.uint64(0), tokens[first])
        first = end
    return pairs


@kernel
def scan(text: Bytes, stops: Ints, spans: Ints) -> tuple[Keys, Keys, Ints]:
    """The fields of `Features`, from what `fold` returns.

    Unless it is empty, `spans` gets the start and the end of each token in turn.
    """
    tokens = np.empty(stops[-1] if len(stops) else 0, np.uint64)
    counts = np.empty(len(stops), np.int64)
    at, count = MARGIN, 0
    for row in range(len(stops)):
        stop, scope, run = stops[row], 0, 0
        repeated = np.uint64(0)
        while at < stop:
            start, end, lead = at, _letters_end(text, at), byte_at(text, at)
            if end > start:
                at = end
                if byte_at(text, end) == _SPACE:
                    at = end + 1
                elif byte_at(text, end + 1) != _SPACE:
                    end, at = _word(text, start, end)
                spelling = head(load(text, start), end - start)
                entry = (spelling * lexicon.SPREAD) >> lexicon.ROLE_SHIFT
                role = lexicon.ROLES[entry] * (lexicon.ROLE_WORDS[entry] == spelling)
                facts = np.uint64(min(end - start, 15) | lexicon.LEAD_FACTS[np.uint64(lead)])
                facts |= HASHTAG * np.uint64(byte_at(text, start - 1) == ord("#"))
                token = _hash(text, start, end)
                if role:
                    token |= facts * np.uint64(role != lexicon.PLACEHOLDER)
                    scope = NEGATION_SCOPE * (role == lexicon.NEGATION)
                else:
                    token |= facts | NEGATED * np.uint64(scope > 0)
                    scope -= 1
                repeated = np.uint64(0)
            elif CLASSES[np.uint64(lead)] & SILENT:
                at += 1
                continue
            else:
                end, at, facts = start + 1, start + 2, np.uint64(0)
                if byte_at(text, end) != _SPACE:
                    start, end, at, facts = _other(text, start)
                    at += byte_at(text, at) == _SPACE
                token = _hash(text, start, end)
                scope *= lead == ord('"')
                run, repeated = (run + 1) * (token == repeated), token
                if run >= LONGEST_RUN:
                    continue
                token |= facts
            tokens[np.uint64(count)] = token
            if len(spans):
                spans[2 * count], spans[2 * count + 1] = start, end
            count += 1
        counts[row] = count
        at = stop + 2
    return tokens[:count], _pairs(tokens[:count], counts), counts


@kernel
def hash_spans(text: Bytes, starts: Ints, ends: Ints) -> Keys:
    """The key of each span. None is empty, and eight more bytes follow the last."""
    keys = np.empty(len(starts), np.uint64)
    for row in range(len(starts)):
        keys[row] = _hash(text, starts[row], ends[row])
    return keys
