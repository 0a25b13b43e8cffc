"""The `classify` command."""

import csv
import gzip
import io
import json
import math
import os
import random
import subprocess
import sys
import tracemalloc

import pytest
from click.testing import CliRunner

from stream_sentiment.cli.main import cli
from stream_sentiment.console.spreadsheet import inert
from stream_sentiment.files import sources, text_formats

GOOD, BAD = "I love this, it is wonderful", "This is awful and I hate it"
FRENCH = "Nous sommes allés chercher les enfants après leur journée chez leurs grands-parents"
COMMAND = [sys.executable, "-m", "stream_sentiment", "classify"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def classify(*arguments, input=None, code=0):
    result = CliRunner().invoke(cli, ["classify", *arguments], input=input, catch_exceptions=False)
    assert result.exit_code == code, result.stderr
    return result


def lines(*arguments, input=None):
    return [json.loads(line) for line in classify(*arguments, input=input).stdout.splitlines()]


def test_each_record_gets_one_line_in_order():
    posts = [json.dumps({"id": "a", "text": GOOD}), '{"text": "cut', FRENCH, "", BAD, "{}"]
    result = classify(input="\n".join(posts))
    found = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["id"] for line in found] == ["a", "2", "3", "4", "5"]
    assert (found[0]["label"], found[3]["label"]) == ("positive", "negative")
    assert found[1]["error"].startswith("invalid_json")
    assert found[2] == {"id": "3", "skipped": "language"}
    assert "skipped 1 of 5" in result.stderr
    assert "could not read 2 of 5" in result.stderr
    assert "line 2" in result.stderr
    assert GOOD not in result.output


@pytest.mark.parametrize(
    "content",
    [
        f"{GOOD}\n{BAD}",
        f"text\n{GOOD}\n{BAD}\n",
        f'Review,stars\r\n"{GOOD}",5\r\n{BAD},1\r\n',
        f'text,remark\n"{GOOD}",\n"{BAD}",""\n',
        json.dumps([GOOD, BAD]),
        json.dumps([{"text": GOOD}, {"text": BAD}], indent=1),
        "\n".join(json.dumps({"Comment": text}) for text in (GOOD, BAD)),
        gzip.compress(f"{GOOD}\n{BAD}".encode("utf-16")),
    ],
)
def test_standard_input_is_recognised_by_its_content(content):
    found = lines("--include-text", input=content)
    assert [(line["id"], line["text"]) for line in found] == [("1", GOOD), ("2", BAD)]


@pytest.mark.parametrize(
    "texts",
    [
        ["Review, if you must", "so good"],
        ["[ad] great deal", "text", "me later"],
        ["good, 1", "so-so"],
        ['"Wow," she said', "{sigh}"],
    ],
)
def test_prose_is_not_mistaken_for_a_table_or_for_json(folder, texts):
    (folder / "posts.txt").write_text("\n".join(texts))
    found = lines("posts.txt", "--include-text", "--no-language-gate")
    assert [line["text"] for line in found] == texts


def test_a_comment_in_json_is_not_scored_unannounced(folder):
    (folder / "a.jsonl").write_text(f"// exported\n{json.dumps({'text': GOOD})}\n```")
    assert "2 lines without JSON as plain text (first: line 1)" in classify("a.jsonl").stderr
    (folder / "a.json").write_text(f"// exported\n{json.dumps([{'text': GOOD}], indent=1)}")
    refused = classify("a.json", code=3)
    assert "line 1, is not valid JSON" in refused.stderr and not refused.stdout


def test_a_row_of_totals_is_pointed_out():
    assert "looks like totals" in classify(input="text,likes\ngood,2\nTotal,2\n").stderr


def test_a_tables_id_time_and_tag_are_used(folder):
    rows = f"tweet_id;brand;created_at;text\n77;acme;2024-01-01T00:00:00Z;{GOOD}\n;;soon;{BAD}\n"
    (folder / "a.csv").write_text(rows)
    result = classify("a.csv", "a.csv", "--tag-field", "Brand")
    first, second, *_ = map(json.loads, result.stdout.splitlines())
    assert (first["id"], first["tags"], first["timestamp"]) == ("77", ["acme"], 1704067200000)
    assert (second["id"], second["tags"]) == ("a.csv:2", [])
    assert "gave the current time to 2 records" in result.stderr


def test_csv_comes_back_with_results_and_without_formulas(folder):
    rows = [["=who", "text", "model"], ["-5", "@sam " + GOOD, " =1+1"], ["x", "", ""]]
    rows.append(["y", "well", "maybe", "not"])
    with (folder / "in.csv").open("w", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    classify("in.csv", "--output", "out.csv")
    written = (folder / "out.csv").read_text()
    assert written.startswith("\ufeff'=who,text,model,predicted_label,")
    scored, empty, too_wide = csv.DictReader(io.StringIO(written[1:]))
    assert [scored[n] for n in ("'=who", "text", "model")] == ["-5", f"'@sam {GOOD}", "' =1+1"]
    assert float(scored["predicted_score"]) == lines("in.csv")[0]["score"]
    assert scored["model_2"].startswith("lr-")
    assert empty["not_scored"] == "empty"
    assert too_wide["not_scored"].startswith("too_many_cells")
    assert too_wide[None] == ["not"]


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("out.tsv", "\t")])
def test_csv_holds_what_json_does_as_the_csv_module_would_write_it(folder, name, delimiter):
    chance = random.Random(5)
    pieces = [*'",;\t\r\n=@-1 ＝é', GOOD, BAD, FRENCH, " coffee "]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(5))) for _ in range(500)]
    posts = [json.dumps({"id": f"{text[:3]}x", "text": text}) for text in [*texts, GOOD * 999]]
    options = ["--include-text", "--track", "coffee", "--track", "love"]
    classify(*options, "--output", name, input="\n".join(posts))
    writer = csv.writer(expected := io.StringIO(), delimiter=delimiter)
    for post, found in zip(posts, lines(*options, input="\n".join(posts)), strict=True):
        result = [""] * 7 + [found.get("skipped")]
        if "label" in found:
            figures = [f"{x:.6f}" for x in (found["score"], *found["probabilities"].values())]
            result = [found["label"], *figures, " ".join(found["tags"]), found["model"], ""]
        writer.writerow(map(inert, [found["id"], json.loads(post)["text"], *result]))
    assert (folder / name).read_bytes().decode().partition("\r\n")[2] == expected.getvalue()


def test_the_table_shows_text_and_obeys_none_of_it():
    text = f"\x1b[2J[bold]{GOOD}\n" + "so good " * 50
    heading, row = classify("--text", text, "--output-format", "table").stdout.splitlines()
    assert heading.split() == ["id", "label", "score", "text"]
    assert "positive" in row
    assert "\\x1b[2J[bold]I love" in row
    assert row.endswith("…")


def test_an_explanation_adds_up_to_the_probabilities():
    skipped, line = lines("--text", FRENCH, "--text", BAD, "--explain")
    assert "explanation" not in skipped
    parts = [line["explanation"]["bias"], *line["explanation"]["terms"]]
    odds = {label: math.exp(sum(part[label] for part in parts)) for label in line["probabilities"]}
    shares = {label: value / sum(odds.values()) for label, value in odds.items()}
    assert shares == pytest.approx(line["probabilities"], abs=1e-4)


def test_the_input_is_never_overwritten(folder):
    (folder / "in.txt").write_text(GOOD)
    (folder / "link.txt").symlink_to("in.txt")
    assert "would overwrite" in classify("in.txt", "--output", "link.txt", code=2).stderr
    with (folder / "in.txt").open("a") as appended, (folder / "in.txt").open() as read:
        assert subprocess.run(COMMAND, stdin=read, stdout=appended).returncode == 2
    assert (folder / "in.txt").read_text() == GOOD


@pytest.mark.parametrize("second", ["missing.txt", "empty.txt", "unnamed.jsonl"])
def test_a_failure_leaves_an_earlier_output_as_it_was(folder, second):
    files = {"in.txt": GOOD, "empty.txt": "", "unnamed.jsonl": '{"words": "hi"}', "out": "old"}
    for name, content in files.items():
        (folder / name).write_text(content)
    inputs = [second] if second == "unnamed.jsonl" else ["in.txt", second]
    assert second in classify(*inputs, "--output", "out", code=3).stderr
    assert {path.name: path.read_text() for path in folder.iterdir()} == files


def test_a_pipe_is_answered_line_by_line_and_may_close():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, bufsize=0, **pipes) as process:
        for text, label in ((GOOD, "positive"), (BAD, "negative")):
            process.stdin.write(text.encode() + b"\n")
            assert json.loads(process.stdout.readline())["label"] == label
        process.stdout.close()
        process.stdin.write(b"one more\n")
        process.stdin.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("start", "record", "end"),
    [("id,text\n", "1,good day\n", ""), ("", '{"text":"good"}\n', ""), ("[", '"good",', '"x"]')],
)
def test_memory_does_not_grow_with_the_file(folder, monkeypatch, start, record, end):
    monkeypatch.setattr(sources, "CHUNK_BYTES", 1 << 12)
    monkeypatch.setattr(text_formats, "HEAD_CHARACTERS", 1 << 12)
    peaks = []
    for count in (2_000, 2_000, 20_000):
        (folder / "in").write_text(start + record * count + end)
        if peaks:  # The first run only loads things.
            tracemalloc.start()
        classify("in", "--output", os.devnull)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_an_endless_line_is_one_error():
    found = lines(input="x" * (6 << 20) + f"\n{GOOD}")
    assert found[0]["error"].startswith("too_large")
    assert found[1]["label"] == "positive"


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_a_post_cannot_steer_the_terminal(form):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "stream_sentiment", "classify", "--include-text"]
    command += ["--output-format", form, "--text", "good \x1b]0;title\x07 \x9b2J"]
    subprocess.run(command, stdout=terminal, env=os.environ | {"NO_COLOR": "1"}, check=True)
    os.close(terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    assert "title" in shown
    assert not set(shown) & set("\x1b\x07\x9b")
