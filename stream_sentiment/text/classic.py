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
# NLTK's rule for handles, led by the "@" so that the search can skip to it.
_HANDLE = re.compile(r"@(?<![\w!@#$%&*]@)(?:\w{15}(?!@)|\w{1,14}(?!\w*@))", re.ASCII)
_REPEATS = re.compile(r"(.)\1\1\1+", re.DOTALL)
# Only a phone number and a spaced ellipsis reach across white space. The four separators from
# U+001C are white space to Python but not to NLTK.
_MAY_SPAN_SPACES = re.compile(r"[\d.\x1c-\x1f](?:(?<=\.)\s+\.|\d\d[ *\-.)]*\d{4}|(?<=[\x1c-\x1f]))")
_SPACE_BETWEEN_TOKENS = re.compile(
    r"[^\S\x1c-\x1f](?:(?<=[\r\n])|(?<![\s\d*\-.)].)|(?![\s\d*\-.()]))"
)
# Most runs are one word and perhaps some punctuation, and need no tokenizer.
_PLAIN_WORD = re.compile(r"""["']?([A-Za-z]+(?:['-][A-Za-z]+)?)(?:[,.]|[!?"']*)""")
# Every suffix that a step of Porter's algorithm rewrites ends in one of these.
_STEP_ENDINGS = {
    "_step1a": "s",
    "_step1b": "ed ing",
    "_step1c": "y",
    "_step2": "tional nci izer li ation ator alism ness iti logi",
    "_step3": "icate ative alize iciti ical ful ness",
    "_step4": "al nce er ic ble ant ent ion ou ism ate iti ous ive ize",
    "_step5b": "ll",
}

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
        text = _HANDLE.sub(" ", text)
    runs = _SPACE_BETWEEN_TOKENS.split(text) if _MAY_SPAN_SPACES.search(text) else text.split()
    return list(chain.from_iterable(map(_run_reader(stop_words), runs)))


class _Cache(dict[str, Tokens]):
    """Remembers `work` for short keys. It empties when full, so a hit needs no bookkeeping."""

    def __init__(self, work: Callable[[str], Tokens]) -> None:
        self._work = work

    def __missing__(self, key: str) -> Tokens:
        tokens = self._work(key)
        if len(key) <= LONGEST_CACHED:
            if len(self) >= CACHE_ENTRIES:
                self.clear()
            self[key] = tokens
        return tokens


@lru_cache(maxsize=2)
def _run_reader(stop_words: frozenset[str]) -> Callable[[str], Tokens]:
    stem = _quick_stemmer().stem
    find_words = casual.TweetTokenizer().PHONE_WORD_RE.findall

    def read_word(word: str) -> Tokens:
        return () if word in stop_words or word in string.punctuation else (stem(word),)

    stems = _Cache(read_word).__getitem__

    def read_run(run: str) -> Tokens:
        run = _REPEATS.sub(_three_of, run)
        if len(run) <= LONGEST_RUN and (plain := _PLAIN_WORD.fullmatch(run)):
            return stems(plain[1].lower())
        pieces = (run[at : at + LONGEST_RUN] for at in range(0, len(run), LONGEST_RUN))
        words = chain.from_iterable(map(find_words, pieces))
        return tuple(chain.from_iterable(map(stems, map(_lower_unless_emoticon, words))))

    return _Cache(read_run).__getitem__


def _quick_stemmer() -> PorterStemmer:
    """NLTK builds a step's whole list of rules for each word: skip steps that cannot fire."""
    stemmer = PorterStemmer()

    def guarded(step: Callable[[str], str], endings: tuple[str, ...]) -> Callable[[str], str]:
        return lambda word: step(word) if word.endswith(endings) else word

    for name, endings in _STEP_ENDINGS.items():
        setattr(stemmer, name, guarded(getattr(stemmer, name), tuple(endings.split())))
    return stemmer


def _three_of(repeat: re.Match[str]) -> str:
    return repeat[1] * 3


def _lower_unless_emoticon(word: str) -> str:
    lower = word.lower()
    return word if lower != word and casual.EMOTICON_RE.search(word) else lower
