"""The bridge from Bluesky's Jetstream to a topic."""

import logging
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
from websockets.exceptions import ConnectionClosed, InvalidStatus, InvalidURI, WebSocketException
from websockets.sync.client import ClientConnection, connect
from websockets.uri import parse_uri

from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.failures import TemporaryError
from stream_sentiment.broker.topics import ensure_topics
from stream_sentiment.broker.writing import TopicWriter
from stream_sentiment.columns import Column
from stream_sentiment.console.bluesky_cursor import Cursor
from stream_sentiment.console.feed_file import LARGEST_MESSAGE
from stream_sentiment.errors import SettingsError

log = logging.getLogger(__name__)

POSTS = "app.bsky.feed.post"
BATCH_SECONDS = 0.25
BATCH_BYTES = 4 << 20
LARGEST_FRAME = 16 << 20
# The network is never quiet for this long, so a connection that is has stalled.
SILENCE_SECONDS = 60.0
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0
REPORT_SECONDS = 60.0
EPOCH = datetime.fromtimestamp(0, UTC)

Publish = Callable[[Column, Column], None]
Outlet = Callable[[], AbstractContextManager[Publish]]


class _Payload(msgspec.Struct):
    did: str | None = None
    time: datetime = EPOCH


class _Event(msgspec.Struct):
    """The little that the bridge needs. The newer wire format has it under `payload`."""

    did: str | None = None
    time_us: int = 0
    payload: _Payload | None = None


_decode_event = msgspec.json.Decoder(_Event).decode


@dataclass(slots=True)
class _Batch:
    keys: list[bytes | None] = field(default_factory=list)
    values: list[bytes | None] = field(default_factory=list)
    time_us: int = 0


def topic_outlet(connection: Connection, topic: str) -> Outlet:
    """Opens a way to publish that returns only once Kafka has acknowledged."""

    @contextmanager
    def opened() -> Iterator[Publish]:
        ensure_topics(connection, [topic])
        with TopicWriter(connection) as writer:
            yield partial(_publish, writer, topic)

    return opened


def _publish(writer: TopicWriter, topic: str, keys: Column, values: Column) -> None:
    writer.send(topic, keys, values)
    writer.flush()


class Bridge:
    """Copies events unchanged, keyed by account so that a deletion follows its post."""

    def __init__(self, url: str, outlet: Outlet, cursor: Cursor, stopping: threading.Event) -> None:
        try:
            parse_uri(url)
        except (InvalidURI, ValueError):
            raise SettingsError("--jetstream-url must be a ws:// or wss:// address") from None
        self._url, self._outlet, self._cursor, self._stopping = url, outlet, cursor, stopping
        self._host = urlsplit(url).hostname
        self._reported = time.monotonic()
        self.sent = 0

    def run(self) -> None:
        """Until `stopping` is set. Raises only for what trying again will not mend."""
        pause = FIRST_PAUSE
        while not self._stopping.is_set():
            sent_before = self.sent
            try:
                with (
                    self._outlet() as publish,
                    connect(self._address(), max_size=LARGEST_FRAME, close_timeout=1) as socket,
                ):
                    log.info("reading from %s", self._host)
                    self._copy(socket, publish)
            except (TemporaryError, WebSocketException, OSError) as error:
                self._raise_if_refused(error)
                pause = FIRST_PAUSE if self.sent > sent_before else min(pause * 2, LONGEST_PAUSE)
                side = "Kafka" if isinstance(error, TemporaryError) else self._host
                log.warning("%s: %s; trying again within %g s", side, error, pause)
                self._stopping.wait(random.uniform(pause / 2, pause))

    def _address(self) -> str:
        parts = urlsplit(self._url)
        query = parse_qsl(parts.query)
        if not any(name == "wantedCollections" for name, _ in query):
            query.append(("wantedCollections", POSTS))
        if self._cursor.time_us:
            query = [pair for pair in query if pair[0] != "cursor"]
            query.append(("cursor", str(self._cursor.time_us)))
        return parts._replace(query=urlencode(query)).geturl()

    def _raise_if_refused(self, error: Exception) -> None:
        status = error.response.status_code if isinstance(error, InvalidStatus) else 0
        if 400 <= status < 500 and status not in (408, 429):
            raise SettingsError(
                f"{self._host} refuses the subscription (HTTP {status}). Check --jetstream-url; "
                f"if the cursor is too old, delete {self._cursor.path}"
            )

    def _copy(self, socket: ClientConnection, publish: Publish) -> None:
        # The server replays from the cursor inclusive, or from a little before it.
        replayed_until = self._cursor.time_us
        for frames in self._frames(socket):
            batch = _Batch()
            for frame in frames:
                key, time_us = _key_and_time(frame)
                if 0 < time_us <= replayed_until:
                    continue
                if time_us:
                    replayed_until = 0
                batch.time_us = max(batch.time_us, time_us)
                if len(frame) > LARGEST_MESSAGE:
                    log.warning("left out an event of %s bytes: too large for Kafka", len(frame))
                else:
                    batch.keys.append(key)
                    batch.values.append(frame)
            if batch.values:
                publish(Column.of(batch.keys), Column.of(batch.values))
                self.sent += len(batch.values)
            if batch.time_us:
                self._cursor.advance(batch.time_us)
            self._report()

    def _frames(self, socket: ClientConnection) -> Iterator[list[bytes]]:
        """What arrives in each `BATCH_SECONDS`, including just before the connection closes."""
        heard = time.monotonic()
        while not self._stopping.is_set():
            frames, size, deadline = [], 0, time.monotonic() + BATCH_SECONDS
            try:
                while size < BATCH_BYTES and (left := deadline - time.monotonic()) > 0:
                    frames.append(socket.recv(left, decode=False))
                    size += len(frames[-1])
            except ConnectionClosed:
                yield frames
                raise
            except TimeoutError:
                if not frames and time.monotonic() - heard > SILENCE_SECONDS:
                    raise TimeoutError(f"no event for {SILENCE_SECONDS:g} s") from None
            if frames:
                yield frames
                heard = time.monotonic()

    def _report(self) -> None:
        if time.monotonic() - self._reported > REPORT_SECONDS:
            self._reported = time.monotonic()
            behind = max(time.time() - self._cursor.time_us / 1e6, 0)
            log.info("%s events sent; %.0f s behind the network", f"{self.sent:,}", behind)


def _key_and_time(frame: bytes) -> tuple[bytes | None, int]:
    """A frame that makes no sense has neither. It is still sent, for a worker to account for."""
    try:
        event = _decode_event(frame)
    except (ValueError, RecursionError):
        return None, 0
    did, time_us = event.did, event.time_us
    if event.payload:
        did = event.payload.did
        time_us = (event.payload.time.astimezone(UTC) - EPOCH) // timedelta(microseconds=1)
    return (did.encode() if did else None), time_us
