"""The README's commands and code are run as they stand, and the manual's links are followed."""

import csv
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack

from stream_sentiment.demo.posts import Crowd
from tests.clients import read_all, unique
from tests.processes import ROOT, Service

README = (ROOT / "README.md").read_text(encoding="utf-8")
PROGRAM = [sys.executable, "-m", "stream_sentiment"]


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", README, re.MULTILINE | re.DOTALL)


def commands(block):
    """The arguments of each line, without the program's name."""
    return [shlex.split(line.partition(" # ")[0])[1:] for line in block.splitlines()]


FIRST_STEPS, ON_KAFKA, ON_FILES = map(commands, blocks("sh"))


def test_make_knows_the_targets():
    """Only as a dry run: tests/demo runs the demo, and this is `make test`."""
    for target in [*FIRST_STEPS, *([name] for name in re.findall(r"`make (\w+)`", README))]:
        subprocess.run(["make", "--dry-run", *target], cwd=ROOT, check=True, capture_output=True)


def test_the_kafka_commands_end_in_results_and_a_view(kafka):
    output = unique()
    variables = {
        "STREAM_SENTIMENT_BOOTSTRAP_SERVERS": kafka,
        "STREAM_SENTIMENT_INPUT_TOPIC": unique(),
        "STREAM_SENTIMENT_OUTPUT_TOPIC": output,
    }
    feed, worker, watch = ON_KAFKA
    with ExitStack() as stack:
        feeding = stack.enter_context(subprocess.Popen(PROGRAM + feed, env=os.environ | variables))
        stack.callback(feeding.terminate)
        running = stack.enter_context(Service(*worker, env=variables)).wait_ready()
        running.wait_until(lambda: running.metric("records_total", outcome="scored"))
        view = subprocess.check_output(PROGRAM + watch, env=os.environ | variables, text=True)
    assert "all posts" in view.lower()
    shown = json.loads(blocks("json")[0])
    assert list(json.loads(read_all(kafka, output, 1)[0].value())) == list(shown)


def test_the_file_commands(tmp_path):
    crowd = Crowd(seed=1)
    posts = [json.loads(crowd.label(second)[1]) for second in range(300)]
    for name, columns in (("posts.csv", ["text"]), ("labelled.csv", ["text", "label"])):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, *([post[c] for c in columns] for post in posts)])
    for arguments in ON_FILES:
        subprocess.run(PROGRAM + arguments, cwd=tmp_path, check=True)
    assert len((tmp_path / "scored.csv").read_bytes().splitlines()) == len(posts) + 1
    assert (tmp_path / "mine.npz").exists()


def test_the_python_example():
    (example,) = blocks("python")
    exec(example, {})


def test_every_page_is_listed_and_every_link_leads_somewhere():
    pages = sorted((ROOT / "docs").glob("*.md"))
    assert [page.name for page in pages if f"(docs/{page.name})" not in README] == []
    for page in [ROOT / "README.md", *pages]:
        links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
        for path, anchor in links:
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in anchors, f"{page.name} links to {path}#{anchor}"
