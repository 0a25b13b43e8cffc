"""The words that a textbook model ignores."""

from pathlib import Path

from stream_sentiment.errors import InputError

# Newer editions of NLTK's list add these to the 179 words that the tutorials drop.
_ADDED_SINCE = frozenset(
    f"{pronoun}'{ending}"
    for pronoun, endings in {
        "he": "d ll s",
        "i": "d ll m ve",
        "it": "d ll",
        "she": "d ll",
        "they": "d ll re ve",
        "we": "d ll re ve",
    }.items()
    for ending in endings.split()
)


def read_stop_words(source: str) -> frozenset[str]:
    """`none`, a file of words, or a language of NLTK's `stopwords` corpus."""
    if source == "none":
        return frozenset()
    if Path(source).is_file():
        try:
            return frozenset(Path(source).read_text(encoding="utf-8-sig").split())
        except UnicodeDecodeError:
            raise InputError(f"the stop words in {source} are not UTF-8") from None
    from nltk.corpus import stopwords

    try:
        if source not in stopwords.fileids():
            raise InputError(f"--stop-words {source} is neither a file nor a language of NLTK's")
        return frozenset(stopwords.words(source)) - _ADDED_SINCE
    except (LookupError, OSError, ValueError) as error:
        cause = "are not installed" if isinstance(error, LookupError) else f"were refused ({error})"
        raise InputError(
            f"NLTK's stop words {cause}, so {source!r} cannot be read. Get them with `python -m "
            "nltk.downloader stopwords`, or give --stop-words a file of words or none"
        ) from None
