"""Where the Bluesky bridge left off."""

import hashlib
import os
from pathlib import Path
from typing import Literal

import msgspec

from stream_sentiment.errors import InputError, SettingsError


class _Stored(msgspec.Struct):
    version: Literal[1]
    time_us: int


def default_cursor_file(bootstrap_servers: str, topic: str) -> Path:
    """One for each cluster and topic, so that two bridges never share a position."""
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    cluster = hashlib.sha256(bootstrap_servers.encode()).hexdigest()[:8]
    return state / "stream-sentiment" / f"bluesky-{cluster}-{topic[:200]}.json"


class Cursor:
    """The time of the last event that Kafka acknowledged, in microseconds. 0 before the first."""

    def __init__(self, path: Path) -> None:
        """Writes the file at once: a bridge that could not resume should not start."""
        self.path = path
        try:
            self.time_us = msgspec.json.decode(path.read_bytes(), type=_Stored).time_us
        except FileNotFoundError:
            self.time_us = 0
        except (OSError, msgspec.DecodeError) as error:
            raise InputError(
                f"{path} is not a cursor file that this version can read ({error}). "
                "Delete it to start from now, or name another with --cursor-file"
            ) from None
        self.advance(self.time_us)

    def advance(self, time_us: int) -> None:
        self.time_us = max(self.time_us, time_us)
        draft = self.path.with_name(self.path.name + ".new")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.write(msgspec.json.encode(_Stored(1, self.time_us)))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)
        except OSError as error:
            raise SettingsError(
                f"cannot write {self.path}: {error.strerror}. Name another with --cursor-file"
            ) from None
