import random
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from stream_sentiment.model.catalog import resolve
from stream_sentiment.training.report.charts import Axis, bar_chart, line_chart
from tests.training.commands import invented, json_of, output_of, refusal, written

TWO = {"negative": 40, "positive": 40}
THREE = {"negative": 40, "neutral": 20, "positive": 40}
HOSTILE = '<script>alert(1)</script><img src="x"> &amp; [red]\x1b[2J'
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def posts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return written(tmp_path / "posts.jsonl", invented(THREE))


def test_the_default_is_the_bundled_lr_and_the_text_shows_the_same_figures(posts):
    found, shown = json_of("evaluate", posts), output_of("evaluate", posts)
    assert (found["model"], found["posts"]) == (resolve().name, 100)
    for figure in ("accuracy", "macro_recall", "macro_f1"):
        assert 0.4 < found[figure] <= 1 and f"{found[figure]:.1%}" in shown
    assert f"{100 * found['share_error']:.1f} points" in shown
    rows = [line.split() for line in shown.splitlines()]
    assert ["neutral", *map(str, found["confusion"][1])] in rows


def test_several_models_get_the_figures_that_they_get_alone(posts):
    together = json_of("evaluate", posts, "--model=lr", "--model=nb", "--model=lr")["models"]
    alone = [json_of("evaluate", posts, "--model", name) for name in ("lr", "nb")]
    assert [each["confusion"] for each in together] == [each["confusion"] for each in alone]


def test_posts_in_other_languages_are_measured(posts):
    written(posts, [("Сегодня прекрасная погода и отличное настроение у всех", "positive")])
    assert "skipped" in output_of("classify", posts)
    assert json_of("evaluate", posts)["posts"] == 1


def test_a_two_class_model_on_three_classes(posts):
    other = written(posts.with_name("two.jsonl"), invented(TWO, seed=1))
    output_of("train", other, "--output=m")
    everything = json_of("evaluate", posts, "--model=m")
    assert (everything["posts"], everything["classes"]["neutral"]["recall"]) == (100, 0)
    assert "--two-class" in everything["notes"][0]
    sided = json_of("evaluate", posts, "--model=m", "--two-class")
    assert (sided["posts"], sided["accuracy"]) == (80, everything["two_class_accuracy"])


def test_a_three_class_model_on_two_classes(posts):
    written(posts, [*invented(TWO), ("The office opens on Tuesday", "positive")])
    free, forced = json_of("evaluate", posts), json_of("evaluate", posts, "--two-class")
    assert free["confusion"][2][1] > 0 and "count as wrong" in free["notes"][0]
    assert list(forced["classes"]) == ["negative", "positive"]
    assert forced["accuracy"] == free["two_class_accuracy"]


def test_figures_that_would_mislead_get_a_note(posts):
    output_of("train", posts, "--output=m")
    assert "trained on about 100%" in output_of("evaluate", posts, "--model=m")
    assert "do not describe the feed" in output_of("evaluate", posts, "--file-sample=correction")
    written(posts, invented({"negative": 5}))
    assert "Every post is labelled negative" in output_of("evaluate", posts)


def test_cross_validation_never_scores_a_post_that_was_trained_on(posts):
    chance = random.Random(0)
    written(posts, [(f"word{n}", chance.choice(list(TWO))) for n in range(200)])
    options = ["--algorithm=multinomial-nb", "--tokenizer=whitespace"]
    output_of("train", posts, *options, "--output=m")
    memorised, folded = json_of("evaluate", posts, *options, "--model=m", "--folds=4")["models"]
    assert memorised["accuracy"] == 1 and folded["accuracy"] < 0.6
    assert (folded["posts"], len(folded["fold_accuracies"])) == (200, 4)


def test_a_base_is_compared_with_its_adaptation_on_the_same_posts(posts):
    found = json_of("evaluate", posts, "--model=lr", "--base=lr", "--hold-out=0.5")["models"]
    assert [each["posts"] for each in found] == [50, 50]
    assert found[1]["accuracy"] > found[0]["accuracy"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--folds=3"], "--folds applies only with --algorithm"),
        (["--steps=3"], "--steps applies only"),
        (["--algorithm=nb", "--folds=3", "--hold-out=0.2"], "not both"),
        (["--algorithm=nb", "--folds=21"], "too few neutral posts"),
        (["--model=missing"], "no model 'missing'"),
        (["--model=posts.jsonl"], "not a model file"),
        (["--report=posts.jsonl"], "overwrite the input"),
    ],
)
def test_what_cannot_work_gets_one_line(posts, options, cause):
    assert cause in refusal("evaluate", posts, *options)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("options", [[], ["--algorithm=nb", "--folds=2"]], ids=str)
def test_the_report_stands_alone_and_keeps_text_as_text(posts, options):
    output_of("train", posts, "--algorithm=frequency-lr", "--stop-words=none", "--output=m")
    mistake = (f"lovely great best :) {HOSTILE}", "negative")
    source = written(posts.with_name("<b>[red]\x1b.jsonl"), [*invented(THREE), mistake])
    shown = output_of("evaluate", source, "--model=lr", "--model=m", "--report=r.html", *options)
    assert r"<b>[red]\x1b.jsonl" in shown and "\x1b" not in shown
    html = posts.with_name("r.html").read_text(encoding="utf-8")
    page = Page(html)
    assert page.tags.count("svg") == 4 and "Cost in training" in page.texts
    assert not {"script", "img", "link", "b"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    assert mistake[0].replace("\x1b", r"\x1b") in page.texts
    assert str(posts.parent) not in html


def test_bars_are_as_long_as_their_values():
    chart = bar_chart(HOSTILE, {HOSTILE: {"a": 1}, "other": {"a": 4}}, Axis(HOSTILE))
    _, short, long = ElementTree.fromstring(chart).iter(SVG + "rect")
    assert float(long.get("width")) == pytest.approx(4 * float(short.get("width")), 0.01)


@pytest.mark.parametrize("top", [0, 3e-9, 0.693, 1, 1500, 7e6])
def test_a_line_stays_inside_its_chart(top):
    root = ElementTree.fromstring(line_chart("", {HOSTILE: [(0, 0), (top, top)]}, Axis(), Axis()))
    width, height = map(float, root.get("viewBox").split()[2:])
    for point in root.find(SVG + "polyline").get("points").split():
        across, down = map(float, point.split(","))
        assert 0 < across < width and 0 < down < height
