"""Invented labelled posts, and `train` and `evaluate` run in this process."""

import json
import random

from click.testing import CliRunner

from stream_sentiment.cli.main import cli

TELLING = {
    "negative": ["awful", "broken", "hated", "rude", "worst", ":("],
    "neutral": ["tuesday", "platform", "timetable", "report", "notice", "route"],
    "positive": ["lovely", "great", "loved", "friendly", "best", ":)"],
}
FILLERS = ["the", "train", "trains", "coffee", "was", "today", "staff", "ticket", "again", "seat"]


def invented(counts, seed=0):
    """Pairs of text and label. Two of a post's three telling words are of its own class."""
    chance = random.Random(seed)
    posts = []
    for label, count in counts.items():
        for _ in range(count):
            stray = chance.choice(TELLING[chance.choice(list(counts))])
            words = [*chance.choices(TELLING[label], k=2), stray, *chance.choices(FILLERS, k=5)]
            chance.shuffle(words)
            posts.append((" ".join(words), label))
    return posts


def written(path, posts, **fields):
    lines = (json.dumps({"text": text, "label": label, **fields}) for text, label in posts)
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def run(*arguments, stdin=None):
    return CliRunner().invoke(cli, list(map(str, arguments)), stdin, catch_exceptions=False)


def output_of(*arguments, stdin=None):
    result = run(*arguments, stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def json_of(*arguments, stdin=None):
    return json.loads(output_of(*arguments, "--json", stdin=stdin))


def refusal(*arguments):
    """The one line of a failure."""
    result = run(*arguments)
    assert result.exit_code and not result.stdout
    (line,) = result.stderr.splitlines()
    return line
