import doctest
import inspect
import json
import random
import re
from itertools import product

import pytest
from nltk.stem import PorterStemmer

from stream_sentiment.text import classic
from stream_sentiment.text.classic import classic_tokens
from stream_sentiment.training.textbook.stop_words import read_stop_words
from tests.text.nltk_data import use_nltk_data
from tests.text.plain_nltk import plain_tokens

STOP_WORDS = frozenset({"the", "a", "it's", "d", "o", ":d"})
WORDS = ["The", "a", "it's", "Running", "ponies", "SOOOOO", "well-known", "D", "o", "p", "x", "RT"]
MARKS = [
    *".,!?\"'-*()+:;=8<>/@#&_",
    "...",
    ". .",
    ":D",
    ":-(",
    "<3",
    "->",
    "&amp;",
    "&lt;",
    "&x2e;",
]
NUMBERS = ["1", "0", "555", "0199", "3.5", "٣٣٣", "(020)", "+1"]
SPACES = [" ", " ", " ", "     ", "\n", "\r\n", "\t", "\xa0", "\u2003", "\x1c", "\x85", "&nbsp;"]
OTHERS = ["@sam", "@a_name_of_16_chr", "a@b.org", "site.org/", "http://", "https:"]
OTHERS += ["é", "İ", "😀", "\u200d", "🏽", "🇫🇷"]


def test_the_docstring_example():
    assert doctest.testmod(classic) == (0, 1)


@pytest.mark.parametrize(
    "pieces",
    [
        WORDS + MARKS + NUMBERS + SPACES + OTHERS,
        [*NUMBERS, *SPACES, *"*-.()", "@sam", "x"],
        [*WORDS, *".,!?\"'- "],
    ],
    ids=["everything", "phone numbers and ellipses", "plain words"],
)
def test_random_texts_get_the_tokens_of_plain_nltk(pieces):
    chance = random.Random(1)
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(0, 14)))
        assert classic_tokens(text, STOP_WORDS) == plain_tokens(text, STOP_WORDS), repr(text)


def test_every_tutorial_tweet_gets_its_tokens(public_data, monkeypatch):
    use_nltk_data(monkeypatch, public_data / "nltk_data")
    stop_words = read_stop_words("english")
    with (public_data / "tutorial_tokens.jsonl").open(encoding="utf-8") as lines:
        tweets = [json.loads(line) for line in lines]
    assert (len(tweets), len(stop_words)) == (10_000, 179)
    assert [t for t in tweets if classic_tokens(t["text"], stop_words) != t["tokens"]] == []


def test_each_list_of_stop_words_has_its_own_cache():
    assert classic_tokens("fine day", frozenset({"day"})) == ["fine"]
    assert classic_tokens("fine day", frozenset({"fine"})) == ["day"]


def test_a_run_longer_than_a_tweet_is_cut_up_and_nothing_is_lost():
    tokens = classic_tokens("12" * 50_000, STOP_WORDS)
    assert "".join(tokens) == "12" * 50_000
    assert max(map(len, classic_tokens("xz" * 5000, STOP_WORDS))) == classic.LONGEST_RUN


def test_the_cache_is_bounded_in_entries_and_in_key_length(monkeypatch):
    monkeypatch.setattr(classic, "CACHE_ENTRIES", 10)
    cache = classic._Cache(lambda key: (key,))
    assert [cache[str(n)] for n in range(95)] == [(str(n),) for n in range(95)]
    assert cache["x" * 41] == ("x" * 41,)
    assert len(cache) == 5


def test_skipping_steps_of_the_stemmer_changes_no_word():
    # NLTK's source spells out every suffix that it has a rule for.
    suffixes = set(re.findall(r'"([a-z]+)"', inspect.getsource(PorterStemmer)))
    assert {"ational", "logi", "ement"} < suffixes
    stems, inflections = ("", "t", "hop", "generat"), ("", "s", "ed", "ing", "y")
    text = " ".join(map("".join, product(stems, sorted(suffixes), inflections)))
    assert classic_tokens(text, STOP_WORDS) == plain_tokens(text, STOP_WORDS)
