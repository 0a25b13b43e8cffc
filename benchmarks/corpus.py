"""Texts to time things on, from a folder of the public data sets."""

import json
import random
from pathlib import Path

# Tweets that no bundled model and no peer is trained on.
HELD_OUT = ("tweeteval.test", "airline.test", "airline.train", "vadertweets.test")
TRAINING = ("semeval.train", "tse.train", "goemotions.train")


def labelled(data_folder: Path | str, names: tuple[str, ...] = TRAINING) -> list[dict[str, str]]:
    """The `text` and `label` of each post in the named sets."""
    files = (Path(data_folder, f"{name}.jsonl").read_bytes() for name in names)
    return [json.loads(line) for file in files for line in file.splitlines()]


def distinct_texts(data_folder: Path | str, count: int, seed: int = 0) -> list[str]:
    """Texts of one line each, no two alike, so that no cache of results can help.

    There are far fewer held-out tweets than are needed, so each text is the first half of one and
    the second half of another. Words and lengths stay those of real tweets.
    """
    tweets = [post["text"].split() for post in labelled(data_folder, HELD_OUT)]
    starts = [" ".join(words[: len(words) // 2]) for words in tweets if len(words) > 1]
    ends = [" ".join(words[len(words) // 2 :]) for words in tweets if len(words) > 1]
    chance = random.Random(seed)
    texts: dict[str, None] = {}
    while missing := count - len(texts):
        pairs = zip(chance.choices(starts, k=missing), chance.choices(ends, k=missing), strict=True)
        texts |= dict.fromkeys(map(" ".join, pairs))
    return list(texts)
