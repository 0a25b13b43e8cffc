import random
import re

import click
import pytest
from click.testing import CliRunner

from stream_sentiment.cli.pipeline_options import (
    pipeline_options,
    pipeline_settings_from,
    window_option,
)
from stream_sentiment.columns import Column
from stream_sentiment.errors import SettingsError
from stream_sentiment.feeds.paths import FieldPaths
from stream_sentiment.pipeline.settings import PipelineSettings, Tracked, parse_tracked
from stream_sentiment.pipeline.tracking import Tracker
from tests.pipeline.running import one

RULES = parse_tracked(
    [
        'acme=acme,@acmehelp, "Air Zed"',
        "hash=#zed",
        "Škoda",
        "mc=joe's",
        "c=c++",
        "e=🍕",
        "jp=トヨタ",
    ]
)


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        *((text, ["acme"]) for text in ("ACME!", "#Acme", "acme's", "acme😍", "hi @AcmeHelp")),
        *((text, []) for text in ("acmes", "xacme", "acme_co", "acmeé", "a@acmehelp", "acmehelp")),
        ("air \n zed", ["acme"]),
        ("air zeds, zed", []),
        ("#ZED acme acme", ["acme", "hash"]),
        ("ŠKODA", ["Škoda"]),
        ("Joe’s", ["mc"]),
        ("c++, yum🍕🍕", ["c", "e"]),
        ("私はトヨタとacmeが好き", ["acme", "jp"]),
    ],
)
def test_terms(text, tags):
    assert one({"text": text}, tracked=RULES, language_gate=False)["tags"] == tags


def test_many_terms_agree_with_a_regular_expression():
    chance = random.Random(6)

    def word():
        return "".join(chance.choices("abéÉAд1", k=chance.randint(1, 3)))

    terms = [" ".join(word() for _ in range(chance.choice([1, 1, 2]))) for _ in range(300)]
    rules = [Tracked(f"t{number:02}", tuple(terms[number::60])) for number in range(60)]
    texts = ["".join(word() + chance.choice("  ,—😍_") for _ in range(n % 30)) for n in range(300)]
    patterns = [re.compile(rf"\b(?:{'|'.join(rule.terms)})\b", re.IGNORECASE) for rule in rules]
    expected = [
        (row, code)
        for row, text in enumerate(texts)
        for code, pattern in enumerate(patterns)
        if pattern.search(text)
    ]
    assert len(expected) > 2 * len(texts)
    assert sorted(zip(*Tracker(rules).find(Column.of_texts(texts)), strict=True)) == expected


@pytest.mark.parametrize("rule", ["", "=acme", "acme=", "acme= , ", "a,b"])
def test_a_bad_rule_is_refused(rule):
    with pytest.raises(SettingsError, match="--track"):
        parse_tracked([rule])


def test_options_become_settings():
    made = []

    @click.command()
    @pipeline_options
    @window_option
    def command(**options):
        made.append(pipeline_settings_from(options))

    given = "--include-text --no-language-gate --skip-retweets --window-seconds 5 --track b"
    given += " --text-field t --id-field i --time-field w --tag-field g"
    for arguments in ([], [*given.split(), "--track", 'a=x,"y, z"']):
        CliRunner().invoke(command, arguments, catch_exceptions=False)
    tracked = (Tracked("b", ("b",)), Tracked("a", ("x", "y, z")))
    chosen = PipelineSettings(True, False, True, FieldPaths("t", "i", "w", "g"), tracked, 5000)
    assert made == [PipelineSettings(), chosen]
