"""The units as systemd reads them, and their commands with a notification socket of ours."""

import shlex
import socket
import tempfile
from contextlib import ExitStack

import pytest

from tests.deploy.running import BIN, DEPLOY, Local, run

SYSTEMD = DEPLOY / "systemd"
TRAINER, WORKER = "stream-sentiment-trainer.service", "stream-sentiment-worker@.service"
INSTALLED = "/opt/stream-sentiment/bin"


def directives(unit, key):
    lines = (SYSTEMD / unit).read_text().replace("%i", "9110").splitlines()
    return [line.partition("=")[2] for line in lines if line.startswith(f"{key}=")]


@pytest.mark.parametrize("unit", [TRAINER, WORKER])
def test_systemd_accepts_the_unit_and_rates_it_well_confined(unit, tmp_path):
    # It checks that the program exists.
    path = tmp_path / unit.replace("@", "@9110")
    path.write_text((SYSTEMD / unit).read_text().replace(INSTALLED, str(BIN)))
    assert unit.split("@")[0] not in run("systemd-analyze", "verify", path)
    assert "OK" in run("systemd-analyze", "security", "--offline=true", "--threshold=20", path)


def test_the_units_report_readiness_life_and_stopping(kafka, topics, tmp_path):
    config = (SYSTEMD / "config.toml").read_text().replace("localhost:9092", kafka)
    (tmp_path / "config.toml").write_text(
        config.replace("/var/lib/stream-sentiment", str(tmp_path))
    )
    places = {INSTALLED: BIN, "/etc/stream-sentiment": tmp_path}
    with ExitStack() as stack:
        # A socket's path must be short.
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        running = []
        for number, unit in enumerate((TRAINER, WORKER)):
            notices = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
            notices.bind(f"{folder}/{number}")
            notices.settimeout(180)
            environment = dict(each.split("=") for each in directives(unit, "Environment"))
            # An empty cache would compile everything again.
            assert environment.pop("NUMBA_CACHE_DIR") == "/var/cache/stream-sentiment"
            environment |= topics.variables | {"NOTIFY_SOCKET": notices.getsockname()}
            # The worker's own flag overrides this.
            environment["STREAM_SENTIMENT_METRICS_ADDRESS"] = "127.0.0.1:9109"
            command = shlex.split(*directives(unit, "ExecStart"))
            process = stack.enter_context(Local(command, environment, places, tmp_path))
            process.wait_ready()
            hear(notices, b"READY=1", b"WATCHDOG=1")
            running.append((process, notices))
        assert b'"positive"' in topics.result()
        for process, notices in running:
            process.process.terminate()
            hear(notices, b"STOPPING=1")
            assert process.wait() == 0


def hear(notices, *messages):
    for message in messages:
        while notices.recv(100) != message:
            pass
