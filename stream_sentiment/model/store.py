"""The model store: immutable model files, and an index that says which one is promoted.

A model file is written first and the index that names it last, so a process that dies at any
point leaves a valid store.
"""

import hashlib
from collections.abc import Callable
from typing import Any, Self, TypeVar

import msgspec

from stream_sentiment.errors import ModelError
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.file import dump, parse
from stream_sentiment.model.store_files import StoreFiles, is_abandoned, stamped
from stream_sentiment.model.store_index import BUNDLED, FORMAT, Actor, Index, Version, now_ms
from stream_sentiment.model.store_series import Series
from stream_sentiment.model.table import Model

INDEXES_KEPT = 16
ATTEMPTS = 100

Document = TypeVar("Document")


class _Formatted(msgspec.Struct):
    format: int


class _Origin(msgspec.Struct):
    """What the lineage of an adapted model says."""

    base: str | None = None
    samples: dict[str, int] = {}


def decode_document(
    decode: Callable[..., Any], data: bytes, kind: type[Document], known_format: int, source: str
) -> Document:
    """Read the format number first, so that a newer layout is not mistaken for damage."""
    try:
        found = decode(data, type=_Formatted).format
        if found != known_format:
            raise ModelError(
                f"{source} has format {found}, and this release reads format {known_format}; "
                "upgrade stream-sentiment"
            )
        document: Document = decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise damaged(source, error) from error
    return document


def damaged(source: str, error: Exception) -> ModelError:
    return ModelError(f"{source} is damaged ({error}); remove it to return to the one before")


class Store:
    """Every method blocks on the file system, and raises `ModelError` when that fails."""

    def __init__(self, url: str) -> None:
        self.files = StoreFiles(url)
        self.location = self.files.location
        self._indexes = Series(self.files, "index", "json", INDEXES_KEPT)

    @classmethod
    def open(cls, url: str) -> Self:
        store = cls(url)
        store.index()
        return store

    @classmethod
    def create(cls, url: str) -> Self:
        """Open the store at `url`, making it first if there is none."""
        store = cls(url)
        if not store._indexes.latest():
            store._indexes.append(0, msgspec.json.encode(Index(FORMAT)))
        store.index()
        return store

    def index(self) -> Index:
        return self._read()[1]

    def revision(self) -> int:
        """A number that grows with every change. It costs one listing."""
        return self._indexes.latest()

    def promoted(self) -> Model:
        index = self.index()
        return self.load(index.promoted, index)

    def load(self, name: str, index: Index | None = None) -> Model:
        if name == BUNDLED:
            return resolve("lr")
        version = (index or self.index()).version(name)
        source = f"{self.location}/{version.file}"
        data = self.files.read(version.file)
        if data is None:
            raise ModelError(f"the file of version {name} is missing: {source}")
        if hashlib.sha256(data).hexdigest() != version.sha256:
            raise ModelError(f"the file of version {name} is damaged or incomplete: {source}")
        return parse(data, source)

    def write(self, model: Model, by: Actor, **lineage: Any) -> Version:
        """Write a model's file. It is no part of the store until `Index.adding` takes it in."""
        data = dump(model)
        file = "models/" + stamped(model.name, "npz")
        if not self.files.create(file, data):
            raise ModelError(f"{self.location}/{file} exists already")
        return Version(model.name, file, hashlib.sha256(data).hexdigest(), now_ms(), by, **lineage)

    def add(self, model: Model, reason: str = "") -> Index:
        try:
            origin = msgspec.convert(model.manifest.lineage, _Origin)
        except msgspec.ValidationError as error:
            raise ModelError(f"the lineage of {model.name} is not valid ({error})") from error
        version = self.write(model, "user", base=origin.base, labels=origin.samples)
        return self.change(
            lambda index: index.adding(version).noting("added", model.name, "user", reason)
        )

    def promote(self, name: str, reason: str = "") -> Index:
        self.load(name)  # The pointer never moves to a version that workers could not load.
        return self.change(lambda index: index.promoting(name, "user", reason))

    def rollback(self, reason: str = "") -> Index:
        leaving = self.index().promoted

        def step_back(index: Index) -> Index:
            if index.promoted != leaving:
                raise ModelError(f"{index.promoted} has just replaced {leaving}; nothing was done")
            changed = index.rolling_back(reason)
            self.load(changed.promoted, changed)
            return changed

        return self.change(step_back)

    def change(self, edit: Callable[[Index], Index]) -> Index:
        """Apply `edit` atomically. It runs again, on the new index, if another writer was first."""
        for _ in range(ATTEMPTS):
            number, before = self._read()
            after = edit(before)
            if after == before:
                return after
            after = after.pruned()
            if self._indexes.append(number, msgspec.json.encode(after)):
                self._remove_unused(before, after)
                return after
        raise ModelError(f"the model store {self.location} is changing too fast; try again")

    def _read(self) -> tuple[int, Index]:
        number, data = self._indexes.read()
        if data is None:
            raise ModelError(
                f"there is no model store at {self.location}; `trainer` or `models add` makes one"
            )
        source = f"{self.location}/{self._indexes.name(number)}"
        return number, decode_document(msgspec.json.decode, data, Index, FORMAT, source)

    def _remove_unused(self, before: Index, after: Index) -> None:
        # No file name is ever used twice, so no later index can name one of these.
        used = {version.file for version in after.versions}
        dropped = {version.file for version in before.versions}
        for name in self.files.names("models"):
            file = f"models/{name}"
            if file not in used and (file in dropped or is_abandoned(name)):
                self.files.remove(file)
