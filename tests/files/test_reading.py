"""The same posts, saved in the ways that people save them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random

import openpyxl
import pytest

from stream_sentiment.errors import InputError, SettingsError
from stream_sentiment.files import sources
from stream_sentiment.files.decoding import checked
from stream_sentiment.files.labelled import read_labelled
from stream_sentiment.files.options import FileOptions

HEADER = ["id", "text", "label"]
ROWS = [
    ["9007199254740993", "The café’s new menu is great, truly; go", "positive"],
    ["2", 'They call it "express"\nand it is late again', "negative"],
    ["3", "The bus leaves at nine", "neutral"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def table(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n", **dialect).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_labelled([str(tmp_path / name)], FileOptions(**options))

    return read


def assert_the_posts(data):
    assert data.texts == [row[1] for row in ROWS]
    assert data.labels.tolist() == [2, 0, 1]


FORMS = {
    "plain.csv": table(),
    "semicolons.csv": table(delimiter=";"),
    "tabs.csv": table(delimiter="\t"),
    "pipes.dat": table(delimiter="|"),
    "quoted.CSV": table(quoting=csv.QUOTE_ALL),
    "windows.csv": "\ufeff" + table().replace("\n", "\r\n"),
    "mac.csv": table().replace("\n", "\r"),
    "excel-unicode.txt": table(delimiter="\t").encode("utf-16"),
    "sep.csv": "sep=;\n" + table(delimiter=";"),
    "titled.csv": "Reviews\nExported, today\n\n" + table(),
    "padded-title.csv": "Tweets,,\n,,\n" + table() + ",,\n,,\n",
    "names.csv": table([["Tweet ID", " Tweet_Text ", "SENTIMENT"], *ROWS]),
    "reversed.tsv": table([row[::-1] for row in (HEADER, *ROWS)], delimiter="\t"),
    "index.csv": table([["", *HEADER]] + [[n, *row] for n, row in enumerate(ROWS)]),
    "no-suffix": table(),
    "posts.csv.gz": gzip.compress(table().encode()),
    "posts.csv.bz2": bz2.compress(table().encode(), 5),
    "posts.jsonl.xz": lzma.compress(JSONL.encode()),
    "posts.jsonl": JSONL,
    "powershell.jsonl": JSONL.replace("\n", "\r\n").encode("utf-16"),
    "blank-lines.jsonl": JSONL.replace("\n", "\n  \n"),
    "names.jsonl": JSONL.replace('"text"', '"Review"').replace('"label"', '"Polarity"'),
    "number-id.jsonl": JSONL.replace('"9007199254740993"', "9007199254740993"),
    "array.json": json.dumps(RECORDS),
    "indented-array": json.dumps(RECORDS, indent=2),
    "jq.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "posts.xlsx": workbook(notes=[["About"]], posts=[["Reviews"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_posts(read, name):
    data = read(name, FORMS[name])
    assert_the_posts(data)
    assert data.ids == [row[0] for row in ROWS]
    assert not data.left_out


@pytest.mark.parametrize("name", ["windows.csv", "powershell.jsonl", "indented-array"])
def test_chunks_may_end_anywhere(read, name, monkeypatch):
    monkeypatch.setattr(sources, "CHUNK_BYTES", 7)
    assert_the_posts(read(name, FORMS[name]))


def test_parquet(read):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    out = io.BytesIO()
    columns = {"text": [row[1] for row in ROWS], "label": [1.0, -1, 0], "image": [b"\xff"] * 3}
    parquet.write_table(pyarrow.table(columns), out)
    assert_the_posts(read("posts.parquet", out.getvalue()))
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        read("cut.parquet", out.getvalue()[:-20])


def test_a_text_and_a_label_need_no_header(read):
    assert_the_posts(read("posts.txt", table([row[1:] for row in ROWS], delimiter="\t")))


def test_one_column_of_labels_and_one_of_prose_need_no_header(read):
    rows = [[label, n, "Mon Apr 06 22:19:45 PDT 2009", "user 1", text] for n, text, label in ROWS]
    data = read("a.csv", table(rows))
    assert_the_posts(data)
    assert data.notes[0].endswith("read column 5 as the text and column 1 as the label")


def test_joined_files_lose_only_their_second_header_and_their_totals(read):
    data = read("a.csv", table([HEADER, ROWS[0], HEADER, *ROWS[1:], ["", "Total", 0]]))
    assert_the_posts(data)
    assert data.notes[0].endswith("left out 1 row of totals (line 7)")
    assert data.notes[1].endswith("left out 1 row like the header (line 3)")


def test_two_stray_quotes_do_not_join_tab_separated_rows(read):
    data = read("a.tsv", 'text\tlabel\n"great\tpos\nbad\tneg\nit is 5"\tneu\n"a\nb"\tneu\n')
    assert data.texts == ['"great', "bad", 'it is 5"', "a\nb"]


def test_options_name_what_cannot_be_found(read):
    assert_the_posts(read("a.csv", table(ROWS), header=False, text_field="2", label_field="3"))
    odd = table([["n", "Was gesagt", "Urteil"], *ROWS], delimiter="^")
    assert_the_posts(
        read("b.csv", odd, delimiter="^", text_field="was gesagt", label_field="Urteil")
    )
    assert_the_posts(read("c.csv", table().encode("cp1252"), encoding="windows-1252"))
    assert_the_posts(read("d.xlsx", workbook(a=[HEADER], b=[HEADER, *ROWS]), sheet="B"))
    nested = "\n".join(json.dumps({"post": {"body": r[1]}, "votes": [r[2]]}) for r in ROWS)
    assert_the_posts(read("e.jsonl", nested, text_field="post.body", label_field="votes.0"))


def test_a_labelled_feed_gives_the_text_that_a_worker_would_score(read):
    tweet = {"id_str": "7", "text": "cut…", "extended_tweet": {"full_text": "fish &amp; chips"}}
    data = read("tweets.jsonl", json.dumps({**tweet, "label": "pos"}))
    assert (data.texts, data.ids) == (["fish & chips"], ["7"])


def test_every_row_that_is_left_out_is_reported_with_its_line(read):
    data = read("a.csv", "My export\ntext,label\nfine,pos\n,neg\nunsure,\nwell, maybe,neg\n")
    assert data.texts == ["fine"]
    assert sorted(note.partition(": ")[2] for note in data.notes) == [
        "left out 1 row above the header: 'My export'",
        "left out 1 row with more cells than the header (line 6)",
        "left out 1 row without a label (line 5)",
        "left out 1 row without a text (line 4)",
    ]
    data = read("a.jsonl", JSONL + '{"text": "cut\n')
    assert data.notes[0].endswith("left out 1 row with no valid JSON object (line 4)")


REFUSED = {
    "empty.csv": ("", "is empty"),
    "empty.xlsx": ("", "is empty"),
    "header-only.csv": ("text,label\n", "is empty"),
    "excel.csv": (table().encode("cp1252"), "line 2, is not utf-8.*--encoding"),
    "excel.jsonl": (JSONL.encode("cp1252"), "line 1, is not UTF-8.*--encoding"),
    "no-mark.csv": (table().encode("utf-16-le"), "--encoding utf-16-le"),
    "odd.csv": ("a,b,c\n1,2,3\n", "it has 'a', 'b', 'c'.*--text-field"),
    "odd.dat": ("a,b,c\n1,2,3\n", "it has 'a', 'b', 'c'.*--text-field"),
    "odd.jsonl": ('{"text": "a", "mood": "pos"}', "it has 'text', 'mood'.*--label-field"),
    "nested.json": (json.dumps({"meta": [], "data": RECORDS}), "records inside 'data'"),
    "two-texts.csv": ("the bus is late,so is the train,neg\n", "--text-field"),
    "twice.csv": ("text,Text,label\na,b,pos\n", "two columns named"),
    "cut.csv.gz": (FORMS["posts.csv.gz"][:-12], "cannot be read"),
    "cut.json": (FORMS["array.json"][:-9], "not valid JSON"),
    "unclosed.json": (FORMS["array.json"][:-1], "ends before"),
    "cut.xlsx": (FORMS["posts.xlsx"][:-40], "cannot be read as an Excel workbook"),
    "two.xlsx": (workbook(a=[HEADER, *ROWS], b=[HEADER, *ROWS]), "'a', 'b'.*--sheet"),
    "old.xls": (b"\xd0\xcf\x11\xe0 and so on", "Save it as .xlsx"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(read, name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(name, content)


def test_a_missing_file_and_an_unknown_encoding(read):
    with pytest.raises(InputError, match="No such file"):
        read_labelled(["no-such-file.csv"])
    with pytest.raises(SettingsError, match="not a known text encoding"):
        read("a.csv", table(), encoding="hex")


def test_a_folder_per_class(tmp_path):
    files = {"pos/1.txt": "so\ngood", "neg/1.txt": "bad", "neg/.DS_Store": "x", "README": "about"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    data = read_labelled([str(tmp_path)])
    assert (data.texts, data.labels.tolist()) == (["bad", "so\ngood"], [0, 2])
    assert "'README'" in data.notes[0]


def test_nltk_corpora_by_name(public_data, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [str(public_data / "nltk_data")])
    assert read_labelled(["twitter_samples:test"]).labels.tolist() == [2] * 1000 + [0] * 1000
    reviews = read_labelled(["movie_reviews:train"])
    assert reviews.labels.tolist() == [0] * 800 + [2] * 800
    assert reviews.ids == sorted(reviews.ids)


def test_a_missing_corpus_says_how_to_get_it(monkeypatch):
    from nltk import corpus

    absent = corpus.LazyCorpusLoader("absent", corpus.TwitterCorpusReader, ".*")
    monkeypatch.setattr(corpus, "twitter_samples", absent)
    with pytest.raises(InputError, match=r"not installed.*nltk\.downloader twitter_samples"):
        read_labelled(["twitter_samples"])


def test_a_wrong_byte_is_found_on_its_line_however_the_chunks_fall():
    chance, pieces = random.Random(4), [*(c.encode() for c in "aa\n\né最😡"), b"\xc3", b"\xa9"]
    for _ in range(500):
        data = b"".join(chance.choices(pieces, k=chance.randrange(12)))
        size = chance.randrange(1, 6)
        chunks = checked((data[at : at + size] for at in range(0, len(data), size)), "utf-8", "f")
        valid, wrong, _ = data.decode(errors="replace").partition("\ufffd")
        if wrong:
            with pytest.raises(InputError, match=f"line {len(valid.split(chr(10)))},"):
                list(chunks)
        else:
            assert b"".join(chunks) == data
