"""What `benchmarks.local` compares with: the short scripts that a good engineer would write.

Each imports only what it needs, since `python -m benchmarks.local_peers NAME ARGUMENTS` is timed as
a whole process.
"""

import csv
import pickle
import re
import string
import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import msgspec

BATCH = 1024


class Post(msgspec.Struct, gc=False):
    id: str
    text: str
    label: str = ""


class Probabilities(msgspec.Struct, gc=False):
    negative: float
    neutral: float
    positive: float


class Result(msgspec.Struct, gc=False, tag="result"):
    id: str
    label: str
    score: float
    probabilities: Probabilities
    model: str
    timestamp: int


def _batches(path: str) -> Iterator[tuple[list[str], list[str]]]:
    """Ids and texts."""
    if path.endswith(".csv"):
        with Path(path).open(encoding="utf-8", newline="") as table:
            rows = islice(csv.reader(table), 1, None)
            while batch := list(islice(rows, BATCH)):
                yield [row[0] for row in batch], [row[1] for row in batch]
    else:
        decode = msgspec.json.Decoder(Post).decode_lines
        with Path(path).open("rb") as lines:
            while posts := decode(lines.read(BATCH * 128) + lines.readline()):
                yield [post.id for post in posts], [post.text for post in posts]


def fasttext_classify(model_file: str, path: str) -> None:
    """Prints the same fields as `classify`, without its language gate and tags."""
    import gc

    from benchmarks import fasttext_peer

    gc.disable()
    model, encode = fasttext_peer.load(model_file), msgspec.json.Encoder().encode_lines
    prefix = fasttext_peer.PREFIX
    keys = negative, neutral, positive = [prefix + name for name in Probabilities.__struct_fields__]
    names = {key: key.removeprefix(prefix) for key in keys}
    for ids, texts in _batches(path):
        results, now = [], time.time_ns() // 1_000_000
        for post_id, labels, shares in zip(ids, *fasttext_peer.predict(model, texts), strict=True):
            values, place = shares.tolist(), labels.index
            own = Probabilities(
                values[place(negative)], values[place(neutral)], values[place(positive)]
            )
            score = own.positive - own.negative
            results.append(Result(post_id, names[labels[0]], score, own, "fasttext", now))
        sys.stdout.buffer.write(encode(results))


def sklearn_train(path: str, model_file: str) -> None:
    """Words and word pairs seen twice, as our `lr` has, in single precision."""
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    posts = msgspec.json.Decoder(Post).decode_lines(Path(path).read_bytes())
    model = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, dtype=np.float32),
        LogisticRegression(class_weight="balanced", solver="newton-cg"),
    )
    model.fit([post.text for post in posts], [post.label for post in posts])
    Path(model_file).write_bytes(pickle.dumps(model))


def plain_nltk(stop_words: frozenset[str]) -> Callable[[str], list[str]]:
    """The tutorials' preprocessing, with its objects made once and its stop words in a set."""
    from nltk.stem import PorterStemmer
    from nltk.tokenize import TweetTokenizer

    tokenize = TweetTokenizer(preserve_case=False, strip_handles=True, reduce_len=True).tokenize
    stem, link = PorterStemmer().stem, re.compile(r"https?://.*[\r\n]*")

    def tokens(text: str) -> list[str]:
        words = tokenize(link.sub("", text.removeprefix("RT ")).replace("#", ""))
        return [stem(w) for w in words if w not in stop_words and w not in string.punctuation]

    return tokens


if __name__ == "__main__":
    {"fasttext": fasttext_classify, "sklearn": sklearn_train}[sys.argv[1]](*sys.argv[2:])
