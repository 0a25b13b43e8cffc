"""A document that several processes may change, kept as numbered files. The highest is current.

Creating the next number succeeds for one writer only, which makes a change atomic without a lock
that a killed process could leave behind.
"""

import re
from dataclasses import dataclass

from stream_sentiment.errors import ModelError
from stream_sentiment.model.store_files import StoreFiles, is_abandoned


@dataclass(frozen=True, slots=True)
class Series:
    files: StoreFiles
    folder: str
    suffix: str
    kept: int
    private: bool = False

    def name(self, number: int) -> str:
        return f"{self.folder}/{number:010d}.{self.suffix}"

    def latest(self) -> int:
        """0 if there is none yet."""
        return max(self._numbers(self.files.names(self.folder)), default=0)

    def read(self) -> tuple[int, bytes | None]:
        number = self.latest()
        while number and (data := self.files.read(self.name(number))) is None:
            # Others wrote so many since the listing that this one has been removed.
            missing, number = number, self.latest()
            if number == missing:
                raise ModelError(f"cannot read {self.name(number)} in {self.files.location}")
        return (number, data) if number else (0, None)

    def append(self, after: int, data: bytes) -> bool:
        """Write the successor of number `after`. False if somebody else has done so."""
        number = after + 1
        if not self.files.create(self.name(number), data, private=self.private):
            return False
        names = self.files.names(self.folder)
        numbers = self._numbers(names)
        outdated = max(numbers, default=number) - self.kept
        for old in numbers:
            if old <= outdated:
                self.files.remove(self.name(old))
        for name in filter(is_abandoned, names):
            self.files.remove(f"{self.folder}/{name}")
        # A writer that slept for long finds its number free again, and has still lost.
        return number > outdated

    def _numbers(self, names: list[str]) -> list[int]:
        pattern = re.compile(r"\d{10}\." + re.escape(self.suffix))
        return [int(name[:10]) for name in names if pattern.fullmatch(name)]
