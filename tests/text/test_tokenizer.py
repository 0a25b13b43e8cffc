import random
import re
import unicodedata

import numpy as np
import pytest

from stream_sentiment.columns import Column
from stream_sentiment.text import characters, lexicon
from stream_sentiment.text.features import fast_features, fast_tokens, negated, term_keys
from stream_sentiment.text.keys import HASH, NEGATED, WORD
from tests.text.plain_tokens import plain_fold, plain_tokens


def features(text):
    return [part.tolist() for part in fast_features(Column.of_texts([text]))]


def marked(text):
    marks = fast_features(Column.of_texts([text])).tokens & NEGATED != 0
    return list(zip(fast_tokens([text])[0], marks.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        ("Well-known, isn't it?", "well known , isn't it ?"),
        ("'quoted' #Tag #so_sad f**k *sigh*", "quoted tag so sad f**k * sigh *"),
        ("1000 soooo!!!!!!", "1000 soo ! ! !"),
        (":-))) :( ;) :D :-P :'( =] :/ <333 </3", ":) :( ;) :d :p :'( =] :/ <3 </3"),
        ("(: ok ):", ":) ok :("),
        ("-____- >.< ^_^", "-_- >_< ^_^"),
        ("sad:( fine:)", "sad :( fine :)"),
        (
            "update:please size:s at 10:30 note:(see",
            "update : please size : s at 10 : 30 note : ( see",
        ),
        ("x<30 and/or", "x < 30 and / or"),
        ("awfulhttps://a.example/love ok", "awful http ok"),
        ("https://a.example/x😡", "http 😡"),
        ("www.love.example pic.twitter.com/a1 bit.ly/love", "http http http"),
        ("at love.com, really", "at http , really"),
        ("bad.really bad...no 3.5/5", "bad . really bad . . . no 3 . 5 / 5"),
        ("@a_b: hi @c.bsky.social hi @d@host.example hi", "@ : hi @ hi @ hi"),
        ("@shop.Terrible", "@ . terrible"),
        ("mail love@mail.com now", "mail @ now"),
        ("👨‍👩‍👧 🤦🏽‍♀️ 1️⃣ 🫩", "👨 👩 👧 🤦 1 🫩"),
        ("最高ねok Привет", "最 高 ね ok привет"),
        ("a &b; &#xZ; &", "a & b ; & xz ; &"),
    ],
)
def test_tokens(text, expected):
    assert fast_tokens([text]) == [expected.split()]


@pytest.mark.parametrize(
    "texts",
    [
        ("can't", "can’t", "can‘t", "canʼt", "can`t", "can´t", "can&#39;t", "can&amp;#x27;t"),
        ("great", "ＧＲＥＡＴ", "𝓰𝓻𝓮𝓪𝓽", "ⓖⓡⓔⓐⓣ", "ɢʀᴇᴀᴛ", "gr\u00adeat", "g̲r̲e̲a̲t̲", "\ufeffgreat™"),
        ("so bad", "so\tbad", "so\r\nbad", "so\u3000bad", "so&nbsp;bad", "so\0bad", " so  bad "),
        ("Straße ﬁne ΟΔΟΣ", "STRASSE fine οδος"),
        ("oléééé", "oléé", "ole\u0301e\u0301e\u0301"),
        ("дааааа", "даа"),
        ("no… “yes”", 'no... "yes"'),
        ("😡😡😡😡😡", "😡 😡 😡 😡", "😡😡😡"),
        ("😍 <3", "&#128525; &lt;3", "&#x1F60D; &amp;lt;3"),
        ("late😡:(so😡(:", "late 😡 :( so 😡 :)"),
        ("ok‼️", "ok!!", "ok！！"),
    ],
    ids=ascii,
)
def test_ways_of_typing_give_the_same_features(texts):
    assert all(features(text) == features(texts[0]) for text in texts)


@pytest.mark.parametrize(
    ("text", "governed"),
    [
        ("not one two three four five", "one two three four"),
        ("I don’t like it, sorry", "like it"),
        ("wasnt cheap but good", "cheap"),
        ('shouldn\'t be "good" 😡 bad', "be good"),
        ("a knot of shoulders notes this", ""),
    ],
)
def test_the_scope_of_a_negation(text, governed):
    assert [word for word, mark in marked(text) if mark] == governed.split()


def test_every_special_word_has_an_entry_of_its_own():
    assert np.count_nonzero(lexicon.ROLE_WORDS) == len(lexicon.WORD_ROLES)


def test_a_term_has_the_key_of_its_token():
    found = fast_features(Column.of_texts(["Unquestionably not good 😡 3pm @ann"]))
    keys = term_keys(["unquestionably", "not", "good", "😡", "3pm", "@"])
    keys[2:3] = negated(keys[2:3])
    assert found.singles.tolist() == keys.tolist()
    assert (found.tokens & WORD != 0).tolist() == [True] * 3 + [False] * 3


def test_pairs_depend_on_order_and_on_the_start():
    assert len(set(fast_features(Column.of_texts(["a b", "b a", "a a"])).pairs.tolist())) == 5


def test_similar_words_get_different_keys():
    words = [f"{stem}{number}" for stem in ("", "a", "longer_stem_") for number in range(100_000)]
    assert len(np.unique(term_keys(words))) == len(words)


def test_replacements_fit_the_room_that_folding_allows():
    characters.fill(~characters.FILLED)
    sizes = [len(chr(code).encode(errors="surrogatepass")) for code in range(characters.END)]
    assert (characters.REPLACEMENTS[:, 0] <= characters.GROWTH * np.array(sizes)).all()


def test_composed_and_decomposed_letters_are_the_same():
    letters = [chr(code) for code in (*range(0xC0, 0x530), *range(0x1E00, 0x1F00), 0xAC01, 0x304C)]
    composed = [f"x{letter}y" for letter in letters]
    decomposed = [unicodedata.normalize("NFD", text) for text in composed]
    assert fast_tokens(composed) == fast_tokens(decomposed)


@pytest.mark.parametrize("unit", ["x.", "!", ":", "a'", "@a", "&amp;", "😡", "a-", "-_", "é", "ﷺ"])
def test_fuzz_long_repeats(unit):
    """Work that grew with the square of the length would run into the suite's time limit."""
    found = fast_features(Column.of_texts([unit * 400_000, "end"]))
    assert found.tokens[-1] & HASH == term_keys(["end"])[0]


def test_fuzz_against_plain_regular_expressions():
    pieces = [
        *("a", "b", "D", "p", "oo", "3", "Good", "extraordinarily", "É", "ж", "𝐠", "ß"),
        *(" not ", " don’t ", " never ", " but ", " https://a.example/b", " @", "&lt;", "&amp; "),
        *("😡", "👍🏽", "\u200b", "\n", "\u00a0", "’", " x-", ":-)", ":(", *"     !,?'#:;*"),
    ]
    chance = random.Random(1)
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randrange(25)))
        if not re.search("[:;]'?-?[*o3s@x]", plain_fold(text)):  # faces that those leave out
            assert marked(text) == plain_tokens(text), text


def test_fuzz_any_bytes_give_the_same_tokens_alone_as_in_a_batch():
    pieces = [
        *(
            b"http",
            b"://",
            b"www.",
            b".com",
            b"&#",
            b"&amp;",
            b"not ",
            b"aaa",
            b"\xf0\x9f",
            b"\xcc",
        ),
        *(bytes([byte]) for byte in b":;-_.@/<3()'*&#x \x00\x01\x02\xff\xc0\xe0\xed\xf4\x90\x80"),
        *(text.encode() for text in "😡最ﷺ½é각\U000e0067\U0010ffff"),
    ]
    chance = random.Random(2)
    rows = [b"".join(chance.choices(pieces, k=chance.randrange(14))) for _ in range(6000)]
    rows += [chance.randbytes(chance.randrange(40)) for _ in range(2000)] + [None]
    order = np.array(chance.sample(range(len(rows)), len(rows)))
    together = fast_features(Column.of(rows).take(order))
    alone = [fast_features(Column.of([rows[row]])) for row in order]
    assert together.lengths.tolist() == [len(each.tokens) for each in alone]
    assert np.array_equal(together.tokens, np.concatenate([each.tokens for each in alone]))
    assert np.array_equal(together.pairs, np.concatenate([each.pairs for each in alone]))
    mended = [(rows[row] or b"").decode(errors="replace") for row in order]
    assert np.array_equal(together.tokens, fast_features(Column.of_texts(mended)).tokens)
    spelled = [token for tokens in fast_tokens(mended) for token in tokens]
    assert np.array_equal(term_keys(spelled), together.tokens & HASH)
