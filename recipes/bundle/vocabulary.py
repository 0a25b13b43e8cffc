"""The words and emoji that the bundled models should know, whether or not training saw them."""

import zipfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import emoji
import wordfreq
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from recipes.bundle.sources import read_training
from stream_sentiment.text.features import fast_tokens

_COMMON_WORDS = 60_000


def vader_lexicon() -> dict[str, float]:
    """Mean ratings of words and emoticons, from -4 to 4."""
    return dict(SentimentIntensityAnalyzer().lexicon)


def liu_lexicon(data: Path) -> dict[str, float]:
    """Bing Liu's opinion words, as -1 or 1."""
    signs = {}
    with zipfile.ZipFile(data / "nltk_data/corpora/opinion_lexicon.zip") as archive:
        for name, sign in (("negative", -1.0), ("positive", 1.0)):
            text = archive.read(f"opinion_lexicon/{name}-words.txt").decode("latin-1")
            signs |= {word: sign for word in text.splitlines() if word and word[0] != ";"}
    return signs


def spellings(data: Path) -> dict[str, str]:
    """Each token of the vocabulary, with the way that people write it."""
    common = wordfreq.top_n_list("en", _COMMON_WORDS, ascii_only=True)
    words = [word for word in common if word.replace("'", "").isalpha()]
    symbols = [symbol for symbol in emoji.EMOJI_DATA if len(symbol) == 1]
    texts = read_training(data).texts
    counts = Counter(token for tokens in fast_tokens(texts) for token in tokens)
    seen = {token: token for token, count in counts.items() if count > 1}
    return seen | by_token([*words, *vader_lexicon(), *liu_lexicon(data), *symbols])


def by_token(terms: Iterable[str]) -> dict[str, str]:
    """The first spelling of each token, among the terms that are one token."""
    found: dict[str, str] = {}
    terms = list(terms)
    for term, tokens in zip(terms, fast_tokens(terms), strict=True):
        if len(tokens) == 1:
            found.setdefault(tokens[0], term)
    return found


def spelled_out(term: str) -> str:
    """An emoji's name, which the pretrained models know far better than the emoji."""
    if not emoji.is_emoji(term):
        return term
    return str(emoji.EMOJI_DATA[term]["en"]).strip(":").replace("_", " ")
