import json

import pytest

from stream_sentiment.cli.training_options import ALGORITHM
from stream_sentiment.console import progress
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.file import load
from stream_sentiment.training import algorithms as fast
from stream_sentiment.training.textbook import algorithms as textbook
from tests.training.commands import invented, json_of, output_of, refusal, run, written

THREE = {"negative": 60, "neutral": 60, "positive": 60}


@pytest.fixture
def posts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return written(tmp_path / "posts.jsonl", invented(THREE))


def test_the_command_offers_every_algorithm():
    assert list(ALGORITHM.choices) == [*fast.ALGORITHMS, *textbook.ALGORITHMS]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("algorithm", ALGORITHM.choices)
def test_every_algorithm_learns_and_classify_agrees_with_evaluate(posts, algorithm, classes):
    two = ["--two-class"] * (classes == 2)
    own = ["--stop-words=none"] * (algorithm in textbook.ALGORITHMS)
    own += ["--learning-rate=1e-6"] * (algorithm == "frequency-lr")
    summary = json_of("train", posts, "--algorithm", algorithm, "--output", "m", *own, *two)
    assert (summary["model"], summary["classes"]) == (load("m").name, classes)
    unseen = invented({c: n for c, n in summary["posts"].items() if n}, seed=1)
    written(posts, unseen)
    results = map(json.loads, output_of("classify", posts, "--model", "m").splitlines())
    right = sum(r["label"] == label for r, (_, label) in zip(results, unseen, strict=True))
    assert json_of("evaluate", posts, "--model", "m")["accuracy"] == right / len(unseen) > 0.8


def test_a_hold_out_is_measured_and_not_trained_on(posts):
    summary = json_of("train", posts, "--hold-out", "0.25", "--output", "m")
    assert summary["posts"] == load("m").manifest.lineage["posts"] == dict.fromkeys(THREE, 45)
    assert summary["held_out"]["posts"] == 45
    assert "the last 25% of each class" in output_of("train", posts, "--hold-out=.25", "--output=m")


def test_class_weights_change_the_model(posts):
    written(posts, invented({"negative": 100, "positive": 10}))
    biases = []
    for weights in ("balanced", "none"):
        output_of("train", posts, "--algorithm=nb", "--class-weights", weights, "--output=m")
        biases.append(load("m").bias[2])
    assert biases[1] < biases[0]


@pytest.mark.parametrize(
    ("fields", "options", "sample"),
    [
        ({}, [], "random"),
        ({}, ["--file-sample", "correction"], "correction"),
        ({"sample": "uncertain"}, ["--file-sample", "correction"], "uncertain"),
        ({"sample": "batch 7"}, [], "random"),
    ],
)
def test_a_base_is_adapted_knowing_how_posts_were_picked(posts, fields, options, sample):
    written(posts, invented({"negative": 5, "positive": 5}), **fields)
    assert resolve().name in output_of("train", posts, "--base=lr", "--output=m", *options)
    assert load("m").manifest.lineage["samples"][sample] == 10


@pytest.mark.parametrize("named", [None, "nb", "lr"])
def test_an_adapted_model_keeps_the_algorithm_of_its_base(posts, named):
    result = run("train", posts, "--base=nb", "--output=m", *[f"--algorithm={named}"] * bool(named))
    assert load("m").manifest.lineage["base"] == resolve("nb").name
    assert load("m").manifest.algorithm == "nb"
    assert ("keeps its base's algorithm, nb" in result.stderr) == (named == "lr")


def test_the_cost_curve_is_shown_and_kept(posts):
    options = ["--algorithm=frequency-lr", "--stop-words=none", "--steps=20", "--output=m"]
    shown = output_of("train", posts, *options)
    assert "1.099 │████" in shown and "Try --learning-rate" in shown
    assert len(load("m").manifest.figures["cost_curve"]) == 20


def test_slow_work_and_left_out_rows_are_reported_on_standard_error(posts, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    written(posts, [*invented(THREE), ("", "positive")])
    result = run("train", posts, "--output=m", "--json", "--two-class")
    assert json.loads(result.stdout)["classes"] == 2
    for expected in ("Fitting: ", "1 row without a text", "60 neutral posts"):
        assert expected in result.stderr


@pytest.mark.parametrize(
    "options", [[], ["--base=lr"], ["--algorithm=sparse-lr"], ["--hold-out=0.5"]], ids=str
)
@pytest.mark.parametrize(("counts", "cause"), [({}, "empty"), ({"positive": 9}, "two classes")])
def test_an_empty_or_one_class_file_gets_one_line(posts, options, counts, cause):
    written(posts, invented(counts))
    assert cause in refusal("train", posts, "--output=m", *options)
    assert not posts.with_name("m").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--steps=5"], "--steps applies only to --algorithm frequency-lr"),
        (["--algorithm=binarized-nb", "--tolerance=0"], "--tolerance applies only"),
        (["--algorithm=nb", "--vocabulary-size=5"], "--vocabulary-size applies only"),
        (["--algorithm=sparse-lr", "--class-weights=none"], "--class-weights applies only"),
        (["--algorithm=sparse-lr", "--base=lr"], "does not go with --algorithm sparse-lr"),
        (["--base=lr", "--class-weights=none"], "does not apply with --base"),
        (["--base=lr", "--two-class"], "does not apply with --base"),
        (["--shuffle-seed=0"], "only with --hold-out"),
        (["--hold-out=nan"], "not a finite number"),
        (["--algorithm=forest"], "multinomial-nb"),
        (["--output=posts.jsonl"], "overwrite the input"),
        (["--output=nowhere/m"], "no folder nowhere"),
    ],
)
def test_options_that_cannot_work_are_refused(posts, options, cause):
    assert cause in refusal("train", posts, "--output=m", *options)
