import pytest

from stream_sentiment.errors import InputError, SettingsError
from stream_sentiment.files.labelled import read_labelled
from stream_sentiment.files.labels import label_of, parse_label_map
from stream_sentiment.files.options import FileOptions


@pytest.fixture
def read(tmp_path):
    def read(*files, mapping=()):
        paths = [tmp_path / f"{number}.tsv" for number in range(len(files))]
        for path, labels in zip(paths, files, strict=True):
            path.write_text("text\tlabel\n" + "".join(f"a post\t{x}\n" for x in labels.split()))
        return read_labelled(list(map(str, paths)), FileOptions(label_map=parse_label_map(mapping)))

    return read


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("Negative NEUTRAL positive", [0, 1, 2]),
        ("neg Neu POS", [0, 1, 2]),
        ("ｎｅｇ Positive.", [0, 2]),
        ("0 1", [0, 2]),
        ("-1e+00 0.000e+00 １", [0, 1, 2]),
        ("0.0 1,0", [0, 2]),
        ("-1 0 +1", [0, 1, 2]),
        ("−1 1", [0, 2]),
        ("0 1 2", [0, 1, 2]),
        ("0 2 4", [0, 1, 2]),
        ("0 4", [0, 2]),
    ],
)
def test_usual_spellings(read, labels, expected):
    assert read(labels).labels.tolist() == expected


@pytest.mark.parametrize(
    "labels",
    ["0 2", "1 2", "2 4", "1 2 3", "0 1 2 3 4", "pos 0 1", "pos neg mixed", "true false", "0 1e1"],
)
def test_anything_else_asks_for_a_mapping(read, labels):
    with pytest.raises(InputError, match=r"meaning is not clear.*--label-map"):
        read(labels)


def test_other_programs_marks_for_no_value_are_no_label_unless_mapped(read):
    data = read("0 NA 1 NaN")
    assert data.labels.tolist() == [0, 2]
    assert data.notes[1].endswith("left out 2 rows without a label (line 3, 5)")
    assert read("neg NA", mapping=["na=neutral"]).labels.tolist() == [0, 1]


def test_a_lone_number_is_named_as_one_class(read):
    with pytest.raises(InputError, match="only one class"):
        read("1 1")


def test_a_guessed_numbering_is_stated(read):
    assert read("0 1").notes[0].endswith("read label 0 as negative, 1 as positive")


def test_a_mapping_decides_and_what_it_skips_is_reported(read):
    data = read("1 3 5 pos", mapping=["1=neg,3=skip", "5=Positive"])
    assert data.labels.tolist() == [0, 2, 2]
    assert data.notes[0].endswith("left out 1 row with a label mapped to skip (line 3)")


def test_a_partial_mapping_does_not_make_the_rest_a_numbering(read):
    with pytest.raises(InputError, match="'0', '1'"):
        read("0 1 2", mapping=["2=positive"])


def test_a_number_cannot_change_its_meaning_between_files(read):
    with pytest.raises(InputError, match=r"label 1 seems to mean positive .* but neutral"):
        read("0 1 2", "0 1")


@pytest.mark.parametrize("entry", ["1", "1=happy", "=positive"])
def test_a_wrong_mapping_is_refused(entry):
    with pytest.raises(SettingsError, match="--label-map"):
        parse_label_map([entry])


def test_a_number_on_its_own_needs_a_mapping():
    assert [label_of(" POS"), label_of(1), label_of(1.0, {"1": 2})] == [2, None, 2]
