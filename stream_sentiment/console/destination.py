"""Where `classify` writes: never over what it reads, and never half a file."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from stream_sentiment.errors import SettingsError
from stream_sentiment.files.sources import STANDARD_INPUT


def check_not_an_input(output: Path | None, inputs: Sequence[str]) -> None:
    """Links and the shell's redirections count: `>> input` would feed itself for ever."""
    written = _identity(output or sys.stdout)
    for name in inputs:
        if written and written == _identity(sys.stdin if name == STANDARD_INPUT else Path(name)):
            raise SettingsError(f"the output would overwrite the input {name}: name another file")
        if output and Path(name).is_dir() and output.resolve().is_relative_to(Path(name).resolve()):
            raise SettingsError(f"the output would be inside the input {name}: name another file")


def write(chunks: Iterable[bytes], output: Path | None) -> None:
    """Each chunk is passed on as soon as it is there."""
    with _opened(output) as stream:
        for chunk in chunks:
            stream.write(chunk)
            stream.flush()


def _identity(file: Path | TextIO) -> tuple[int, int] | None:
    """Of a regular file. A terminal is rightly both input and output."""
    with suppress(OSError, ValueError):
        found = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        if stat.S_ISREG(found.st_mode):
            return found.st_dev, found.st_ino
    return None


@contextmanager
def _opened(output: Path | None) -> Iterator[BinaryIO]:
    if output is None:
        yield sys.stdout.buffer
    elif output.exists() and not output.is_file():
        with output.open("wb") as device:
            yield device
    else:
        with _replacing(output.resolve()) as file:
            yield file


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{os.getpid()}.{path.name[:100]}")
    try:
        file = draft.open("wb")
    except OSError as error:
        raise SettingsError(f"cannot write {path}: {error.strerror}") from None
    try:
        with file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
