"""Times the Python API, `classify` and `train` beside their peers, and prints a Markdown table.

    python -m benchmarks.local DATA_FOLDER [--only library,files,classic,start,train] [--runs 5]

Figures are CPU time of the whole process, as the median of alternating runs on one thread. Commands
include their start-up; calls to a library are timed once it is loaded.
"""

import argparse
import csv
import gc
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

from benchmarks import corpus, fasttext_peer, local_peers
from stream_sentiment import Classifier
from stream_sentiment.text import classic

OURS = (sys.executable, "-m", "stream_sentiment")
PEERS = (sys.executable, "-m", "benchmarks.local_peers")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# A child's peak memory starts from its parent's, so a small process starts each command.
LAUNCHER = """import os, sys
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
sys.exit(bool(status))"""


@dataclass(frozen=True, slots=True)
class Cost:
    seconds: float
    megabytes: float | None = None


Timed = Callable[[], Cost]


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    ours: Timed
    peer_name: str = ""
    peer: Timed | None = None


def command(*arguments: object) -> Timed:
    def run() -> Cost:
        done = subprocess.run(
            [sys.executable, "-S", "-c", LAUNCHER, *map(str, arguments)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            text=True,
        )
        if done.returncode:
            sys.exit(done.stderr)
        seconds, peak = done.stderr.split()[-2:]
        return Cost(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e6 / 1024))

    return run


def call(function: Callable[[list[str]], object], texts: Sequence[str], per: int = 1) -> Timed:
    def run() -> Cost:
        # New objects, since Python keeps a string's UTF-8 form once it has been asked for.
        fresh = [text.encode().decode() for text in texts]
        gc.collect()
        gc.freeze()
        start = time.process_time()
        function(fresh)
        return Cost((time.process_time() - start) / per)

    return run


def one_by_one(function: Callable[[str], object], texts: Sequence[str]) -> Timed:
    return call(lambda fresh: list(map(function, fresh)), texts, per=len(texts))


@dataclass
class Cases:
    data: Path
    scratch: Path

    @cached_property
    def texts(self) -> list[str]:
        return corpus.distinct_texts(self.data, 1_000_000)

    @cached_property
    def fasttext_file(self) -> Path:
        fasttext_peer.train(self.data, self.scratch / "fasttext.bin")
        return self.scratch / "fasttext.bin"

    def library(self) -> Iterator[Case]:
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        classify = Classifier.load("lr").classify
        model = fasttext_peer.load(self.fasttext_file)

        def predict(texts: list[str]) -> object:
            # Faster in steps than in one call.
            steps = range(0, len(texts), 1024)
            return [fasttext_peer.predict(model, texts[at : at + 1024]) for at in steps]

        classify(self.texts[-20_000:])  # loads the compiled code and its tables
        for count in (1_000, 100_000):
            texts = self.texts[:count]
            name = f"`Classifier.classify`, {count:,} texts"
            yield Case(name, call(classify, texts), "fastText", call(predict, texts))
        texts, vader = self.texts[:5_000], SentimentIntensityAnalyzer().polarity_scores
        name = "`Classifier.classify`, one text"
        yield Case(name, one_by_one(classify, texts), "VADER", one_by_one(vader, texts))

    def files(self) -> Iterator[Case]:
        for count in (10_000, 1_000_000):
            posts = [{"id": str(10**18 + n), "text": t} for n, t in enumerate(self.texts[:count])]
            for kind, suffix in (("JSON Lines", "jsonl"), ("CSV", "csv")):
                path = self._write(f"posts.{suffix}", posts)
                ours = command(*OURS, "classify", path)
                peer = command(*PEERS, "fasttext", self.fasttext_file, path)
                if count == 10_000:
                    ours(), peer()  # compile, if nothing has yet
                yield Case(f"`classify`, {count:,} lines of {kind}", ours, "fastText script", peer)

    def classic(self) -> Iterator[Case]:
        path, labelled = self.scratch / "classic.npz", self._labelled(10_000)
        command(*OURS, "train", labelled, "--algorithm", "multinomial-nb", "--output", path)()
        classifier = Classifier.load(path)
        stop_words = frozenset(classifier.model.manifest.features.stop_words)
        tokens = local_peers.plain_nltk(stop_words)
        # Real tweets: spliced ones repeat their words more often, which would flatter our cache.
        tweets = list({post["text"]: 0 for post in corpus.labelled(self.data, corpus.HELD_OUT)})
        if any(tokens(text) != classic.classic_tokens(text, stop_words) for text in tweets):
            sys.exit("the classic tokens differ from NLTK's")
        classifier.classify(tweets)

        def from_cold(texts: list[str]) -> None:
            classic._run_reader.cache_clear()
            classifier.classify(texts)

        peer = "plain NLTK, tokens only"
        for texts in (tweets[:1_000], tweets):
            name = f"A classic model, {len(texts):,} tweets, empty word cache"
            yield Case(
                name, call(from_cold, texts), peer, call(lambda t: list(map(tokens, t)), texts)
            )

    def start(self) -> Iterator[Case]:
        yield Case("`--help`", command(*OURS, "--help"))
        classify = command(*OURS, "classify", "--text", "I love it")
        classify()
        yield Case("`classify --text`", classify)

    def train(self) -> Iterator[Case]:
        for count in (10_000, 100_000):
            path, model = self._labelled(count), self.scratch / "model"
            ours = command(*OURS, "train", path, "--algorithm", "lr", "--output", model)
            peer = command(*PEERS, "sklearn", path, model)
            if count == 10_000:
                ours(), peer()
            yield Case(f"`train`, {count:,} posts", ours, "scikit-learn TF-IDF + LR", peer)

    def _labelled(self, count: int) -> Path:
        posts = random.Random(0).sample(corpus.labelled(self.data), count)
        return self._write("labelled.jsonl", [{"id": str(n), **p} for n, p in enumerate(posts)])

    def _write(self, name: str, posts: list[dict[str, str]]) -> Path:
        with (self.scratch / name).open("w", encoding="utf-8", newline="") as file:
            if name.endswith(".csv"):
                csv.writer(file).writerows([list(posts[0]), *(post.values() for post in posts)])
            else:
                encode = json.JSONEncoder(ensure_ascii=False).encode
                file.writelines(encode(post) + "\n" for post in posts)
        return self.scratch / name


def row(case: Case, runs: int) -> str:
    sides = [case.ours, *filter(None, [case.peer])]
    by_side = list(zip(*([side() for side in sides] for _ in range(runs)), strict=True))
    seconds = [median(cost.seconds for cost in costs) for costs in by_side]
    cells = [
        _duration(middle)
        + (f", {max(c.megabytes or 0 for c in costs):.0f} MB" if costs[0].megabytes else "")
        for middle, costs in zip(seconds, by_side, strict=True)
    ]
    peer = [case.peer_name, cells[1], f"{seconds[1] / seconds[0]:.1f}×"] if case.peer else [""] * 3
    return f"| {' | '.join([case.name, cells[0], *peer])} |"


def _duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--only", default="library,files,classic,start,train")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    os.environ.setdefault("NLTK_DATA", str(arguments.data / "nltk_data"))
    # Without its bytecode, which pip would have written, each command compiles every library.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| Case | Ours | Peer | Its cost | Speed-up |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        cases = Cases(arguments.data, Path(scratch))
        for group in arguments.only.split(","):
            for case in getattr(cases, group)():
                print(row(case, arguments.runs), flush=True)


if __name__ == "__main__":
    main()
