import random

import numpy as np
import pytest

from stream_sentiment.columns import Column
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.language import common_words
from stream_sentiment.text.features import fast_features, term_keys
from tests.model.tables import model_of, score


@pytest.mark.parametrize(
    "text",
    [
        *("", "😍😍", ":(", "ok", "yasss slayyy", "10/10", "@zxqv https://a.example/qwzx"),
        "ok ¯\\_(ツ)_/¯",
        "I love 日本 so much",
        "great night #qzxwv #vvkrt #plmqz #zzyxk",
        "the parcel never arrived and nobody answers the phone",
    ],
)
def test_english_short_and_wordless_posts_are_readable(text):
    assert score(resolve(), text).readable[0]


@pytest.mark.parametrize(
    "text",
    [
        *("最高", "今日はとても楽しかった😍", "这个服务太差了", "Привет", "Ужасный сервис, never"),
        *("الخدمة سيئة جدا", "정말 좋아요", "बहुत अच्छा", "บริการแย่มาก", "Πολύ καλό", "שירות גרוע"),
        "el paquete nunca llegó y nadie contesta el teléfono",
        "das Paket ist nie angekommen und niemand geht ans Telefon",
        "paket tidak pernah sampai dan tidak ada yang menjawab",
    ],
)
def test_other_languages_are_not(text):
    assert not score(resolve(), text).readable[0]


def test_the_list_decides_and_not_the_weights():
    texts = ("очень плохо сервис", "not очень плохо", "truly awful service")
    weights = dict.fromkeys(["truly", "awful", "service"], (1, 0, 0))
    scores = score(model_of(weights, common="очень плохо сервис"), *texts)
    assert scores.readable.tolist() == [True, True, False]
    assert score(model_of(weights), *texts).familiarity.tolist() == [1, 1, 1]


def corpus(posts, words, extra=()):
    chance = random.Random(0)
    choices = [f"word{number}x" for number in range(words)]
    texts = [" ".join(chance.choices(choices, k=10)) for _ in range(posts)]
    return fast_features(Column.of_texts([*texts, *extra]))


def test_a_word_is_common_by_its_posts_and_not_its_repeats():
    common = common_words(corpus(6000, 2500, ["spread"] * 5 + ["heaped " * 9] * 4))
    assert np.isin(term_keys(["word7x", "spread", "heaped"]), common).tolist() == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(("posts", "words"), [(500, 2500), (20_000, 50), (6000, 12_000)])
def test_a_small_a_narrow_or_a_thin_corpus_gives_no_list(posts, words):
    assert len(common_words(corpus(posts, words))) == 0
