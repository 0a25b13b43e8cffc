import io
import json
import random
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

from stream_sentiment.errors import ModelError
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.file import SIZE_LIMIT, dump, load, parse, save
from tests.model.tables import model_of, score

MODEL = model_of({"good": (0, 0, 2), "late": (1, 0, 0)}, common="good", figures={"steps": [1, 2]})


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(changes):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members(dump(MODEL)) | changes).items():
            if content is not None:
                archive.writestr(name, content)
    return packed.getvalue()


def with_manifest(**fields):
    manifest = json.loads(members(dump(MODEL))["manifest.json"]) | fields
    return rewritten({"manifest.json": json.dumps(manifest)})


def with_weights(array):
    np.save(content := io.BytesIO(), array)
    return rewritten({"weights.npy": content.getvalue()})


def test_a_saved_model_comes_back_the_same(tmp_path):
    save(MODEL, tmp_path / "model.npz")
    loaded = resolve(str(tmp_path / "model.npz"))
    assert (loaded.name, loaded.manifest) == (MODEL.name, MODEL.manifest)
    assert dump(loaded) == (tmp_path / "model.npz").read_bytes()
    assert [path.name for path in tmp_path.iterdir()] == ["model.npz"]


def test_numpy_reads_it_and_it_holds_no_date():
    assert np.array_equal(np.load(io.BytesIO(dump(MODEL)))["weights"], MODEL.weights)
    assert {each.date_time[0] for each in zipfile.ZipFile(io.BytesIO(dump(MODEL))).filelist} == {
        1980
    }


def test_a_file_of_format_1_keeps_its_name_and_its_scores():
    """Never regenerate the file: if this fails, the models that users have are broken."""
    model = load(Path(__file__).with_name("format-1.npz"))
    scores = score(model, "Isn’t goooood, unquestionably :-( 😡 @ann https://a.example CAFÉ 最高")
    assert model.name == "random-1c67aa9a"
    assert scores.unknown_words.tolist() == [0]
    np.testing.assert_allclose(scores.logits, [[1.4155864, 1.1525834, 2.2791949]], atol=1e-6)


FAULTS = {
    "is empty": b"",
    "not a model file": b"\x80\x04 a pickle",
    "damaged": dump(MODEL)[:-30],
    "no manifest.json": rewritten({"manifest.json": None}),
    "bias.npy is missing": rewritten({"bias.npy": None}),
    "version 2.*newer.*upgrade": with_manifest(format_version=2, unheard_of=1),
    "manifest is not valid.*classes": with_manifest(classes=7),
    "manifest is not valid.*name": with_manifest(algorithm="../\x1b[2J"),
    "manifest is not valid.*unknown": with_manifest(**{"a\n\x1b[2J": 1}),
    "checksum": with_weights(MODEL.weights + 1),
    "NaN": with_weights(MODEL.weights * np.float32("nan")),
    r"shape of the weights is \(1, 3\)": with_weights(MODEL.weights[:1]),
    "not a row-major array of float32": with_weights(np.array([{}], object)),
    "does not match its shape": rewritten(
        {"bias.npy": members(dump(MODEL))["bias.npy"].replace(b"(3,), }     ", b"(999999,), }")}
    ),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_file_gets_one_line_with_its_name_and_the_cause(cause):
    with pytest.raises(ModelError, match=f"model mine.npz: .*{cause}") as caught:
        parse(FAULTS[cause], "mine.npz")
    assert str(caught.value).isprintable()


def test_an_oversized_file_is_refused_before_it_is_unpacked(tmp_path):
    with zipfile.ZipFile(
        tmp_path / "packed", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("manifest.json", bytes(SIZE_LIMIT + 1))
    with (tmp_path / "plain").open("wb") as file:
        file.truncate(SIZE_LIMIT + 1)
    tracemalloc.start()
    try:
        for name in ("packed", "plain"):
            with pytest.raises(ModelError, match="limit of 256 MiB"):
                load(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < SIZE_LIMIT // 10
    finally:
        tracemalloc.stop()


def test_paths_that_cannot_be_used(tmp_path):
    with pytest.raises(ModelError, match="no model 'lrr': give lr or nb"):
        resolve("lrr")
    with pytest.raises(ModelError, match=r"cannot load.*directory"):
        resolve(str(tmp_path))
    with pytest.raises(ModelError, match=r"cannot write.*No such file"):
        save(MODEL, tmp_path / "absent" / "model.npz")


def test_any_damage_is_refused_or_harmless():
    chance, whole, refused = random.Random(3), dump(MODEL), 0
    parts = members(whole)

    def damaged(data):
        at = chance.randrange(len(data))
        return data[:at] + chance.randbytes(chance.randrange(3)) + data[at + chance.randrange(3) :]

    for _ in range(1500):
        name = chance.choice(list(parts))
        for data in (damaged(whole), rewritten({name: damaged(parts[name])})):
            try:
                assert parse(data, "fuzz").name == MODEL.name
            except ModelError as error:
                assert str(error).isprintable()
                refused += 1
    assert refused > 2000
