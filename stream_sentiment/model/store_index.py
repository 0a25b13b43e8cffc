"""What a store knows: its versions, the pointer to the promoted one, and its history.

All of it is one value, so a change to any part is one atomic write. Nothing here does I/O.
"""

import time
from typing import Any, Literal, Self

import msgspec
from msgspec.structs import replace

from stream_sentiment.errors import ModelError

FORMAT = 1
ROLLBACK_DEPTH = 10
CANDIDATES_KEPT = 10
EVENTS_KEPT = 1000
BUNDLED = "bundled"

Action = Literal["added", "promoted", "refused", "waiting", "rolled back", "pruned"]
Actor = Literal["user", "trainer"]


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Version(msgspec.Struct, frozen=True):
    name: str
    file: str
    sha256: str
    created: int
    by: Actor
    base: str | None = None
    """The model that this one was adapted from."""
    labels: dict[str, int] = {}
    """How many labels it learnt from, by `sample`."""
    figures: dict[str, Any] = {}


class Event(msgspec.Struct, frozen=True):
    time: int
    action: Action
    version: str
    by: Actor
    reason: str


class Index(msgspec.Struct, frozen=True):
    """Wherever a version is named, `BUNDLED` stands for the bundled model."""

    format: int
    promoted: str = BUNDLED
    earlier: tuple[str, ...] = ()
    """Where rollbacks lead, the next one last."""
    approved: str = BUNDLED
    """The last model that a user, and not the trainer, put in service."""
    rolled_back: tuple[str, ...] = ()
    """The trainer never promotes these."""
    to_beat: tuple[str, ...] = ()
    """Those rolled back since the last promotion: a near copy of one must not return either."""
    trained_on: str = ""
    """A digest of all that went into the trainer's last candidate."""
    versions: tuple[Version, ...] = ()
    history: tuple[Event, ...] = ()

    def find(self, name: str | None) -> Version | None:
        return next((version for version in self.versions if version.name == name), None)

    def version(self, name: str) -> Version:
        found = self.find(name)
        if found is None:
            raise ModelError(
                f"the store has no version {name!r}; `models list` shows those it has, "
                f"and `{BUNDLED}` stands for the bundled lr"
            )
        return found

    def status(self, name: str) -> str:
        if name == self.promoted:
            return "promoted"
        if name in self.rolled_back:
            return "rolled back"
        if name in self.earlier:
            return "earlier"
        last = self.last_event(name)
        return last.action if last and last.action in ("waiting", "refused") else "stored"

    def candidate_waits(self) -> bool:
        """Whether the trainer's latest candidate waits for a user's decision."""
        judged = (e for e in reversed(self.history) if e.by == "trainer" and e.action != "pruned")
        latest = next(judged, None)
        return latest is not None and self.status(latest.version) == "waiting"

    def last_event(self, name: str) -> Event | None:
        return next((event for event in reversed(self.history) if event.version == name), None)

    def noting(self, action: Action, name: str, by: Actor, reason: str) -> Self:
        event = Event(now_ms(), action, name, by, reason)
        return replace(self, history=(*self.history, event)[-EVENTS_KEPT:])

    def adding(self, version: Version) -> Self:
        """A version that is there already keeps its record, and takes the newly written file."""
        known = self.find(version.name)
        if known is None:
            return replace(self, versions=(*self.versions, version))
        mended = replace(known, file=version.file, sha256=version.sha256)
        return replace(self, versions=tuple(mended if v is known else v for v in self.versions))

    def promoting(self, name: str, by: Actor, reason: str) -> Self:
        if name != BUNDLED:
            self.version(name)
        if name == self.promoted:
            return self
        # Promoting an earlier model is a rollback by another name.
        going_back = by == "user" and name in self.earlier
        index = self._rejecting() if going_back else replace(self, to_beat=())
        earlier = (*self.earlier, self.promoted)[-ROLLBACK_DEPTH:]
        return index._serving(name, by, earlier).noting("promoted", name, by, reason)

    def rolling_back(self, reason: str) -> Self:
        if not self.earlier:
            raise ModelError(
                "there is no earlier model to go back to; `models promote` takes any version, "
                f"or `{BUNDLED}`"
            )
        target = self.earlier[-1]
        index = self._rejecting()._serving(target, "user", self.earlier[:-1])
        reason = f"back to {target}" + (reason and f": {reason}")
        return index.noting("rolled back", self.promoted, "user", reason)

    def _rejecting(self) -> Self:
        left = () if self.promoted == BUNDLED else (self.promoted,)
        to_beat = (*self.to_beat, *left)[-ROLLBACK_DEPTH:]
        return replace(self, rolled_back=(*self.rolled_back, *left), to_beat=to_beat)

    def _serving(self, name: str, by: Actor, earlier: tuple[str, ...]) -> Self:
        return replace(
            self,
            promoted=name,
            earlier=earlier,
            approved=name if by == "user" else self.approved,
            rolled_back=tuple(other for other in self.rolled_back if other != name),
            to_beat=tuple(other for other in self.to_beat if other != name),
        )

    def pruned(self) -> Self:
        """Without the trainer's old candidates. What users added stays."""
        candidates = [version.name for version in self.versions if version.by == "trainer"]
        needed = {self.promoted, self.approved, *self.earlier, *self.to_beat}
        needed.update(candidates[-CANDIDATES_KEPT:])
        needed.update(version.name for version in self.versions if version.by == "user")
        needed.update([v.base for v in self.versions if v.name in needed and v.base])
        index = replace(self, versions=tuple(v for v in self.versions if v.name in needed))
        for name in candidates:
            if name not in needed:
                index = index.noting("pruned", name, "trainer", "no rollback leads to it")
        return index
