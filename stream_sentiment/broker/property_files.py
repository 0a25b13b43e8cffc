"""Java properties files, and values that point to a secret kept elsewhere."""

import os
import re
from pathlib import Path

import javaproperties

from stream_sentiment.errors import SettingsError

# The syntax of Kafka's config providers, and ${file:PATH} for a file that is only the secret.
REFERENCE = re.compile(r"\$\{(file|dir|directory|env):([^}:]+)(?::([^}]+))?\}")


def read_file(path: Path | str, named_by: str) -> bytes:
    try:
        return Path(path).expanduser().read_bytes()
    except OSError as error:
        # Key material given in place of its path must not be repeated.
        shown = "the file" if "-----" in str(path) else path
        raise SettingsError(f"{named_by}: cannot read {shown}: {error.strerror}") from None


def read_text(path: Path | str, named_by: str) -> str:
    try:
        return read_file(path, named_by).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SettingsError(f"{named_by}: {path} is not UTF-8 text") from None


def read_properties(path: Path, named_by: str = "--kafka-config") -> list[tuple[str, str, str]]:
    """Each entry's place (file and line), key and value."""
    entries, line = [], 1
    try:
        for element in javaproperties.parse(read_text(path, named_by)):
            if isinstance(element, javaproperties.KeyValue):
                entries.append((f"{path}, line {line}", element.key, element.value))
            line += element.source.count("\n")
    except javaproperties.InvalidUEscapeError:
        raise SettingsError(f"{path}, line {line}: write a backslash as \\\\") from None
    return entries


def resolved(value: str, key: str) -> str:
    """The value with each reference replaced by what it points to."""
    return REFERENCE.sub(lambda reference: _look_up(key, *reference.groups()), value)


def _look_up(key: str, provider: str, place: str, name: str | None) -> str:
    if provider == "env":
        if place not in os.environ:
            raise SettingsError(f"{key}: the variable {place} is not set")
        return os.environ[place]
    if provider == "file" and name:
        values = {entry: value for _, entry, value in read_properties(Path(place), key)}
        if name not in values:
            raise SettingsError(f"{key}: {place} has no property {name}")
        return values[name]
    return read_text(Path(place, name or ""), key).rstrip("\r\n")
