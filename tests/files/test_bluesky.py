"""The Jetstream bridge, against a WebSocket server on loopback."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from urllib.parse import parse_qs, urlsplit

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from stream_sentiment.broker.failures import TemporaryError
from stream_sentiment.console import bluesky
from stream_sentiment.console.bluesky_cursor import Cursor
from stream_sentiment.errors import InputError, SettingsError
from tests.clients import read_all, unique, wait_until

START = 1_700_000_000_000_000


def event(number):
    commit = {"operation": "create", "rkey": str(number), "record": {"text": f"post {number}"}}
    return json.dumps({"did": f"did:plc:{number % 3}", "time_us": START + number, "commit": commit})


class Jetstream:
    """Replays from the cursor inclusive, and hangs up after `per_connection` events."""

    def __init__(self):
        self.events = [event(number) for number in range(10)]
        self.per_connection = 1000
        self.statuses, self.queries = [], []

    def admit(self, socket, request):
        self.queries.append(parse_qs(urlsplit(request.path).query))
        return socket.respond(self.statuses.pop(0), "no") if self.statuses else None

    def stream(self, socket):
        first = int(self.queries[-1].get("cursor", [START])[0]) - START
        frames = self.events[first : first + self.per_connection]
        with suppress(ConnectionClosed):
            for frame in frames:
                socket.send(frame)
            if len(frames) < self.per_connection:
                socket.recv()


@pytest.fixture
def jetstream(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(bluesky, "FIRST_PAUSE", 0.01)
    monkeypatch.setattr(bluesky, "BATCH_SECONDS", 0.02)
    feed = Jetstream()
    with serve(feed.stream, "127.0.0.1", 0, process_request=feed.admit) as server:
        feed.url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/subscribe"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield feed


def bridge(jetstream, path, until, failures=0):
    """Run until `until` events are published. The first `failures` attempts to publish fail."""
    published, stopping, cursors = [], threading.Event(), []

    def publish(keys, values):
        if len(cursors) < failures:
            cursors.append(Cursor(path).time_us)
            raise TemporaryError("the broker is away")
        published.extend(value.decode() for value in values.to_list())
        if len(published) >= until:
            stopping.set()

    @contextmanager
    def outlet():
        yield publish

    bluesky.Bridge(jetstream.url, outlet, Cursor(path), stopping).run()
    assert cursors == [0] * failures
    return published


def test_dropped_connections_lose_and_repeat_nothing(jetstream, tmp_path):
    jetstream.per_connection, jetstream.statuses = 4, [503, 429]
    assert bridge(jetstream, tmp_path / "cursor", 10) == jetstream.events
    assert jetstream.queries[0] == {"wantedCollections": ["app.bsky.feed.post"]}
    assert jetstream.queries[3]["cursor"] == [str(START + 3)]


def test_the_cursor_waits_for_kafka(jetstream, tmp_path):
    assert bridge(jetstream, tmp_path / "cursor", 10, failures=2) == jetstream.events


def test_a_silent_connection_is_replaced(jetstream, tmp_path, monkeypatch):
    monkeypatch.setattr(bluesky, "SILENCE_SECONDS", 0.1)
    threading.Timer(0.3, jetstream.events.append, [event(10)]).start()
    assert bridge(jetstream, tmp_path / "cursor", 11) == jetstream.events


def test_odd_frames_are_passed_on_and_the_newer_format_moves_the_cursor(jetstream, tmp_path):
    wrapped = {"payload": {"did": "did:plc:a", "time": "2023-11-14T22:13:20.000007Z"}}
    jetstream.events = ["not JSON", "[]", json.dumps(wrapped)]
    assert bridge(jetstream, tmp_path / "cursor", 3) == jetstream.events
    assert Cursor(tmp_path / "cursor").time_us == START + 7


def test_a_refusal_is_not_tried_again(jetstream, tmp_path):
    jetstream.statuses = [404]
    with pytest.raises(SettingsError, match="HTTP 404"):
        bridge(jetstream, tmp_path / "cursor", 1)


@pytest.mark.parametrize("content", ["", '{"version": 2, "time_us": 5}'])
def test_a_cursor_file_that_cannot_be_read_is_left_alone(tmp_path, content):
    (tmp_path / "cursor").write_text(content)
    with pytest.raises(InputError, match="not a cursor file"):
        Cursor(tmp_path / "cursor")
    assert (tmp_path / "cursor").read_text() == content


def test_the_command_resumes_after_a_restart(jetstream, kafka, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    topic = unique()
    command = [sys.executable, "-m", "stream_sentiment", "feed", "bluesky"]
    command += ["--jetstream-url", jetstream.url, "--bootstrap-servers", kafka]
    for total in (10, 15):
        jetstream.events = [event(number) for number in range(total)]
        last = str(START + total - 1)
        with subprocess.Popen([*command, "--input-topic", topic]) as process:
            try:
                wait_until(lambda x=last: any(x in f.read_text() for f in tmp_path.rglob("*.json")))
            finally:
                process.send_signal(signal.SIGTERM)
        assert process.returncode == 0
    found = [(record.key().decode(), record.value().decode()) for record in read_all(kafka, topic)]
    assert sorted(found) == sorted((json.loads(e)["did"], e) for e in jetstream.events)
