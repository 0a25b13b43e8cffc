"""What a long-running job writes to standard error."""

import json
import subprocess
import sys

import pytest

from stream_sentiment.cli.config import subcommands
from stream_sentiment.cli.main import cli
from stream_sentiment.cli.service_options import service_from


def summary(command, *arguments):
    parsed = subcommands(cli)[command].make_context(command, list(arguments))
    return service_from(parsed.params).summary


def test_the_settings_line_has_derived_defaults_and_reads_like_the_options():
    line = summary("worker", "--output-topic", "moods", "--track", "é=a,b", "--track", "c")
    assert line.startswith("bootstrap-servers=localhost:9092 ")
    assert " dead-letter-topic=moods.dead-letters " in line
    assert " include-text=false " in line
    assert ' track=["é=a,b", "c"] ' in line


@pytest.mark.parametrize(
    ("store", "shown"),
    [
        ("s3://key:hunter2@bucket/models", "s3://***@bucket/models"),
        ("s3://key:hunter2/a@b@bucket/models", "s3://***@bucket/models"),
        ("abfs://models/a?sv=1&sig=hunter2@", "abfs://models/a?***"),
        ("models/why?@home", "models/why?@home"),
    ],
)
@pytest.mark.parametrize("command", ["worker", "trainer"])
def test_the_settings_line_holds_no_secret(command, store, shown):
    login = ["security.protocol=SASL_PLAINTEXT", "sasl.mechanism=PLAIN", "sasl.username=me"]
    kafka = [f"--kafka-option={each}" for each in [*login, "sasl.password=hunter2"]]
    line = summary(command, "--store", store, *kafka)
    assert f" store={shown} " in line
    assert "SASL_PLAINTEXT" in line
    assert "hunter2" not in line


def logged(form):
    script = (
        "import logging, warnings; from stream_sentiment.service.logs import configure_logs\n"
        f"configure_logs({form!r}, 'info')\n"
        "logging.getLogger('stream_sentiment.a').info('tag %s', 'one\\ntwo\\x1b[2J')\n"
        "logging.getLogger('stream_sentiment.a').debug('hidden')\n"
        "logging.getLogger('kafka.net').error('hidden')\n"
        "warnings.warn('from a library')"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    return done.stderr.splitlines()


def test_each_event_is_one_harmless_line():
    ours, warning = logged("text")
    assert ours.endswith(r"INFO    tag one\ntwo\x1b[2J")
    assert "from a library" in warning


def test_json_logs_hold_nothing_but_json():
    ours, warning = map(json.loads, logged("json"))
    assert ours.keys() == {"time", "level", "logger", "message"}
    assert (ours["level"], ours["message"]) == ("info", "tag one\ntwo\x1b[2J")
    assert warning["level"] == "warning"
