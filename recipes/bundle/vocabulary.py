"""The words and emoji that the bundled models should know, whether or not training saw them."""

import zipfile
from pathlib import Path

import emoji
import wordfreq
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

COMMON_WORDS = 60_000
# Rare words that carry sentiment matter more than their frequency says.
_LEXICON_FLOOR = 3e-6
_EMOJI_FLOOR = 1e-8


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


def frequencies(data: Path) -> dict[str, float]:
    """Each term's share of running English text, raised for the lexicons' words."""
    known = wordfreq.get_frequency_dict("en")
    words = wordfreq.top_n_list("en", COMMON_WORDS, ascii_only=True)
    found = {word: known[word] for word in words if word.replace("'", "").isalpha()}
    for word in vader_lexicon() | liu_lexicon(data):
        if word.replace("-", "").isalpha():
            found[word] = max(known.get(word, 0), _LEXICON_FLOOR)
    for symbol in emoji.EMOJI_DATA:
        if len(symbol) == 1:
            found[symbol] = max(known.get(symbol, 0), _EMOJI_FLOOR)
    return found
