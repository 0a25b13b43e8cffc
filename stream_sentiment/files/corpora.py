"""Collections of texts: a folder per class, and NLTK's corpora by name."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stream_sentiment.errors import InputError
from stream_sentiment.files.decoding import as_utf8, checked
from stream_sentiment.files.options import FileOptions
from stream_sentiment.files.rows import Table, batched_rows
from stream_sentiment.files.wording import counted, listed

CORPUS_NAME = re.compile(r"(twitter_samples|movie_reviews)(?::(train|test))?")
COLUMNS = ["id", "label", "text"]
DATA_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".xlsx", ".parquet", ".gz"}
TRAINING_SHARE = 0.8


def read_folder(folder: Path, options: FileOptions) -> Table:
    """Each file is one text, and the subfolder that it is under names its class."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    paths = [path for path in paths if not any(part.startswith(".") for part in path.parts)]
    inside = [path for path in paths if len(path.parts) > 1]
    if not inside or any(path.suffix.lower() in DATA_SUFFIXES for path in inside):
        raise InputError(
            f"{folder} is not a folder of class folders with one text a file, such as "
            "pos/1.txt and neg/1.txt. To read data files, name them"
        )
    loose = [str(path) for path in paths if len(path.parts) == 1]
    note = f"{folder}: left out {counted(len(loose), 'file')} in no class folder: {listed(loose)}"
    rows = ([path.as_posix(), path.parts[0], _whole(folder / path, options)] for path in inside)
    return Table(str(folder), COLUMNS, batched_rows(rows), notes=[note] if loose else [])


def _whole(path: Path, options: FileOptions) -> str:
    try:
        chunks = as_utf8(iter([path.read_bytes()]), options.encoding, str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    return b"".join(checked(chunks, options.encoding, str(path))).decode()


def read_corpus(name: str, part: str | None) -> Table:
    """Class by class in the corpus's own order. `train` is the first 80% of each class."""
    import nltk.corpus

    read = _tweets if name == "twitter_samples" else _reviews
    try:
        classes = list(read(getattr(nltk.corpus, name)))
    except (LookupError, OSError, ValueError) as error:
        cause = "is not installed" if isinstance(error, LookupError) else f"was refused ({error})"
        raise InputError(
            f"NLTK's corpus {name} {cause}. Get it with `python -m nltk.downloader {name}`, or "
            f"point NLTK_DATA at a folder that has corpora/{name}.zip and that only you can write"
        ) from None
    rows: list[list[str]] = []
    for members in classes:
        cut = round(len(members) * TRAINING_SHARE)
        rows += {"train": members[:cut], "test": members[cut:], None: members}[part]
    return Table(f"{name}:{part}" if part else name, COLUMNS, batched_rows(rows))


def _tweets(corpus: Any) -> Iterator[list[list[str]]]:
    for label in ("positive", "negative"):
        lines = corpus.raw(f"{label}_tweets.json").split("\n")
        tweets = map(json.loads, filter(str.strip, lines))
        yield [[tweet["id_str"], label, tweet["text"]] for tweet in tweets]


def _reviews(corpus: Any) -> Iterator[list[list[str]]]:
    for label in corpus.categories():
        yield [[file, label, corpus.raw(file)] for file in corpus.fileids(label)]
