"""The four things that a model store asks of a folder or a bucket."""

import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from stream_sentiment.errors import ModelError
from stream_sentiment.terminal import without_credentials

# An unreferenced file that is younger may belong to a writer who is still at work.
ABANDONED_AFTER_SECONDS = 24 * 3600
_TAKEN = (HTTPStatus.CONFLICT, HTTPStatus.PRECONDITION_FAILED)
_STAMP = re.compile(r"\.(\d{10})-[0-9a-f]{8}\.(?:npz|partial)$")


def stamped(stem: str, suffix: str) -> str:
    """A file name that nobody else will use, and that tells its age."""
    return f"{stem}.{int(time.time())}-{secrets.token_hex(4)}.{suffix}"


def is_abandoned(name: str) -> bool:
    stamp = _STAMP.search(name)
    return stamp is not None and time.time() - int(stamp[1]) > ABANDONED_AFTER_SECONDS


class StoreFiles:
    """Files that appear whole or not at all, and never change. Any failure is a `ModelError`."""

    def __init__(self, url: str) -> None:
        self.location = without_credentials(url)
        self._url = url
        if not url:
            raise ModelError("the model store's path is empty")
        with self._reporting("open"):
            self._system, root = url_to_fs(url, skip_instance_cache=True)
        self._root: str = root.rstrip("/")

    def read(self, name: str) -> bytes | None:
        """None if there is no such file."""
        with self._reporting("read"), suppress(FileNotFoundError):
            return bytes(self._system.cat_file(f"{self._root}/{name}"))
        return None

    def names(self, folder: str) -> list[str]:
        with self._reporting("read"), suppress(FileNotFoundError, NotADirectoryError):
            self._system.invalidate_cache()
            paths = self._system.ls(f"{self._root}/{folder}", detail=False)
            return sorted(path.rpartition("/")[2] for path in paths)
        return []

    def create(self, name: str, data: bytes, *, private: bool = False) -> bool:
        """False if the name is taken: of several writers, exactly one succeeds."""
        path = f"{self._root}/{name}"
        with self._reporting("write to"):
            if isinstance(self._system, LocalFileSystem):
                return _create_on_disk(Path(path), data, 0o600 if private else 0o666)
            try:
                self._system.pipe_file(path, data, mode="create")
            except OSError as error:
                # A request whose answer was lost is sent again, and then meets its own file.
                # The file of a writer who came first may be unfinished, or already removed.
                found = self.read(name)
                if found is None and not _says_taken(error):
                    raise
                return found == data
            return True

    def remove(self, name: str) -> None:
        with self._reporting("remove a file from"), suppress(FileNotFoundError):
            self._system.rm_file(f"{self._root}/{name}")

    @contextmanager
    def _reporting(self, verb: str) -> Iterator[None]:
        try:
            yield
        except ModelError:
            raise
        except Exception as error:  # Each file system has exceptions of its own.
            cause = " ".join(str(error).replace(self._url, self.location).split())
            if isinstance(error, ImportError) and self._url.startswith("s3"):
                cause = "S3 needs an extra: in a clone, pip install '.[s3]'"
            raise ModelError(
                f"cannot {verb} the model store {self.location}: {cause or type(error).__name__}"
            ) from error


def _says_taken(error: OSError) -> bool:
    """s3fs knows only Amazon's wording of this refusal, so the HTTP status counts too."""
    answer = getattr(error.__cause__, "response", None)
    if isinstance(answer, dict):
        return answer.get("ResponseMetadata", {}).get("HTTPStatusCode") in _TAKEN
    return isinstance(error, FileExistsError)


def _create_on_disk(path: Path, data: bytes, mode: int) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(stamped("", "partial"))
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        # Unlike a rename, a link refuses to replace a file.
        os.link(partial, path)
    except FileExistsError:
        return False
    finally:
        partial.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
    return True
