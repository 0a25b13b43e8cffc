"""The model file: a zip of plain NumPy arrays, a JSON manifest and a checksum. No pickle."""

import io
import math
import os
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from stream_sentiment.errors import ModelError
from stream_sentiment.model.manifest import FORMAT_VERSION, Manifest
from stream_sentiment.model.table import ARRAY_TYPES, Model, checksum

SIZE_LIMIT = 256 << 20
_MANIFEST = "manifest.json"
_CHECKSUM = "checksum.txt"
_TOO_LARGE = f"it is larger than the limit of {SIZE_LIMIT >> 20} MiB unpacked"
# What zipfile, zlib, msgspec and NumPy's header parser raise on damaged input.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.DecodeError,
    EOFError,
    OverflowError,
    RuntimeError,
    SyntaxError,
    TokenError,
    TypeError,
    ValueError,
)


class _Versioned(msgspec.Struct):
    format_version: int


def dump(model: Model) -> bytes:
    """The same model always gives the same bytes."""
    members = {
        _MANIFEST: msgspec.json.encode(model.manifest, order="sorted"),
        _CHECKSUM: model.checksum.encode(),
    }
    for name, array in model.arrays.items():
        np.save(member := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = member.getvalue()
    if sum(map(len, members.values())) > SIZE_LIMIT:
        raise ModelError(f"cannot write the model: {_TOO_LARGE}")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, not now
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=3)
    return packed.getvalue()


def parse(data: bytes, source: str) -> Model:
    """`source` names the data in the `ModelError` that any fault raises."""
    try:
        return _unpack(data)
    except ModelError as error:
        cause = str(error)
    except msgspec.ValidationError as error:
        cause = f"its manifest is not valid ({_one_line(error)})"
    except _DAMAGE as error:
        cause = f"the file is damaged ({_one_line(error)})"
    raise ModelError(f"cannot load the model {source}: {cause}")


def save(model: Model, path: str | Path) -> None:
    """Replaces the file in one step, so that no reader sees half a model."""
    target = Path(path).resolve()
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    try:
        if target.exists() and not target.is_file():  # renaming would replace a pipe or a device
            target.write_bytes(dump(model))
            return
        try:
            draft.write_bytes(dump(model))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(f"cannot write the model {path}: {error.strerror}") from error


def load(path: str | Path) -> Model:
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            if size > SIZE_LIMIT:
                raise ModelError(f"cannot load the model {path}: {_TOO_LARGE}")
            return parse(file.read(size or SIZE_LIMIT + 1), str(path))
    except OSError as error:
        raise ModelError(f"cannot load the model {path}: {error.strerror}") from error


def _unpack(data: bytes) -> Model:
    if not data:
        raise ModelError("the file is empty")
    if not data.startswith(b"PK"):
        raise ModelError("it is not a model file")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if max(len(data), sum(entry.file_size for entry in archive.infolist())) > SIZE_LIMIT:
            raise ModelError(_TOO_LARGE)
        if _MANIFEST not in archive.namelist():
            raise ModelError(f"it is not a model file, or it is damaged: it has no {_MANIFEST}")
        described = _member(archive, _MANIFEST)
        # The version comes first: a newer format may differ in everything else.
        version = msgspec.json.decode(described, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise ModelError(
                f"its format (version {version}) is newer than this release reads "
                f"(version {FORMAT_VERSION}); upgrade stream-sentiment"
            )
        if version < 1:
            raise ValueError(f"there is no format version {version}")
        manifest = msgspec.json.decode(described, type=Manifest)
        arrays = {name: _array(archive, name) for name in ARRAY_TYPES}
        model = Model(manifest, **arrays)
        if _member(archive, _CHECKSUM) != checksum(described, arrays).encode():
            raise ValueError("its checksum does not match")
    return model


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if name not in archive.namelist():
        raise ValueError(f"{name} is missing")
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is not deflated")
    with archive.open(entry) as member:
        # Asking for the declared size keeps an understated one from unpacking to more.
        return member.read(entry.file_size)


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    """Unlike `np.load`, this allocates nothing on the word of the array's header."""
    content = _member(archive, f"{name}.npy")
    np.lib.format.read_magic(member := io.BytesIO(content))
    shape, column_major, kind = np.lib.format.read_array_header_1_0(member)
    if kind != ARRAY_TYPES[name] or column_major:
        raise ValueError(f"{name}.npy is not a row-major array of {np.dtype(ARRAY_TYPES[name])}")
    if math.prod(shape) * kind.itemsize != len(content) - member.tell():
        raise ValueError(f"the size of {name}.npy does not match its shape")
    return np.frombuffer(content, kind, offset=member.tell()).reshape(shape)


def _one_line(error: Exception) -> str:
    """Library messages may quote the file, which must not reach a terminal as it is."""
    return "".join(filter(str.isprintable, str(error)[:200])) or "it ends too soon"
