"""The fast tokenizer's rules again, as slow regular expressions on strings.

It leaves out host names without a scheme, and characters that `characters.py` lists by hand.
"""

import html
import re
import unicodedata

LETTER = r"(?:[a-z\u0300-\u036f]|[^\W\d_a-z])"
ALNUM = rf"(?:\d|{LETTER})"
NEGATIONS = {"no", "not", "never", "don't", "isnt"}
TOKEN = re.compile(
    rf"""(?P<link>https?://[^\s\U0001f000-\U0001ffff]*)
    |(?P<handle>@(?:{ALNUM}|_)+)
    |(?P<word>{ALNUM}+(?:(?:'|\*{{1,6}}){LETTER}{ALNUM}*)*)(?:-(?={ALNUM}))?
    |(?P<heart></?3)3*(?!{ALNUM})
    |(?:(?<!{ALNUM})|(?=[:;]'?-?(?:\)+(?!\))|\(+(?!\())(?!{ALNUM})))
        (?P<eyes>[:;]'?)-?(?P<smile>[()])(?P=smile)*
    |(?P<squint>[:;]'?)-?(?P<tongue>[dp])(?P=tongue)*(?!{ALNUM})
    |(?P<sign>[^\s\#'_])""",
    re.VERBOSE,
)


def plain_fold(text):
    text = re.sub(r"&#?\w+;", lambda match: html.unescape(match[0]), text).replace("’", "'")
    text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    text = re.sub("[\u200b\u200d\ufe0f\U0001f3fb-\U0001f3ff]", "", text)
    return re.sub(r"([^\W\d_][\u0300-\u033f]|[^\W\d_])\1\1+", r"\1\1", text)


def plain_tokens(text):
    """(spelling, whether a negation governs it) for each token."""
    tokens, scope = [], 0
    for match in TOKEN.finditer(plain_fold(text)):
        if word := match["word"]:
            ends_scope = word in NEGATIONS or word == "but"
            tokens.append((word, scope > 0 and not ends_scope))
            scope = 4 if word in NEGATIONS else 0 if ends_scope else scope - 1
            continue
        scope = 0
        parts = match.group("heart", "eyes", "smile", "squint", "tongue", "sign")
        token = "http" if match["link"] else "".join(filter(None, parts)) or "@"
        if match["link"] or tokens[-3:] != [(token, False)] * 3:
            tokens.append((token, False))
    return tokens
