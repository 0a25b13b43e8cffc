"""The tutorials' preprocessing: NLTK's tweet tokenizer, stop words and Porter's stemmer.

NLTK's patterns and stemmer decide every token, but they see one run of non-spaces at a time. Most
runs have been seen before, so their tokens come from a cache.
"""

import re
import string
from collections.abc import Callable
from functools import lru_cache
from itertools import chain

from nltk.stem import PorterStemmer
from nltk.tokenize import casual

# NLTK's patterns take quadratic time or worse on a run, so one longer than a tweet is cut up.
LONGEST_RUN = 280
CACHE_ENTRIES = 200_000
LONGEST_CACHED = 40

_LINK_TO_END_OF_LINE = re.compile(r"https?://.*[\r\n]*")
_REPEATS = re.compile(r"(.)\1{3,}", re.DOTALL)
# Only a phone number and a spaced ellipsis reach across a space.
_MAY_SPAN_SPACES = re.compile(r"[\d.](?:\s+\.|\d\d[ *\-.)]*\d{4})")
_RUN_WITH_INNER_SPACES = re.compile(r"(?:\S*[\d*\-.)]\s+(?=[\d*\-.()]))*[^ ]+")

Tokens = tuple[str, ...]


def classic_tokens(text: str, stop_words: frozenset[str]) -> list[str]:
    """The stems of `text`, as the tutorials make them.

    >>> classic_tokens("RT @sam: the #trains are sooooo lovely :D", frozenset({"the", "are"}))
    ['train', 'sooo', 'love', ':d']
    """
    text = text.removeprefix("RT ")
    if "://" in text:
        text = _LINK_TO_END_OF_LINE.sub("", text)
    text = text.replace("#", "")
    if "&" in text:
        text = casual._replace_html_entities(text)
    if "@" in text:
        text = casual.remove_handles(text)
    if _MAY_SPAN_SPACES.search(text):
        runs = _RUN_WITH_INNER_SPACES.findall(text)
    else:
        runs = text.split(" ")
    return list(chain.from_iterable(map(_run_reader(stop_words), runs)))


class _Runs(dict[str, Tokens]):
    """The tokens of each run of text, worked out when first asked for."""

    def __init__(self, stop_words: frozenset[str]) -> None:
        self._stop_words = stop_words
        self._stem = PorterStemmer().stem
        self._find_words = casual.TweetTokenizer().PHONE_WORD_RE.findall

    def __missing__(self, run: str) -> Tokens:
        short = _REPEATS.sub(r"\1\1\1", run)
        pieces = (short[at : at + LONGEST_RUN] for at in range(0, len(short), LONGEST_RUN))
        words = chain.from_iterable(map(self._find_words, pieces))
        cased = (word if casual.EMOTICON_RE.search(word) else word.lower() for word in words)
        tokens = tuple(
            self._stem(word)
            for word in cased
            if word not in self._stop_words and word not in string.punctuation
        )
        if len(run) <= LONGEST_CACHED:
            if len(self) >= CACHE_ENTRIES:
                self.clear()
            self[run] = tokens
        return tokens


@lru_cache(maxsize=2)
def _run_reader(stop_words: frozenset[str]) -> Callable[[str], Tokens]:
    return _Runs(stop_words).__getitem__
