"""Options from variables and files, and how errors are shown."""

import json
import re
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from stream_sentiment import errors
from stream_sentiment.cli import watch
from stream_sentiment.cli.config import settings_of, subcommands
from stream_sentiment.cli.main import COMMANDS, cli
from stream_sentiment.cli.options import duration
from tests.processes import ROOT

WORKER = subcommands(cli)["worker"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a real command whose body only prints the options that it was given."""
    for command in (WORKER, watch.command, subcommands(cli)["dead-letters"].commands["list"]):
        monkeypatch.setattr(command, "callback", lambda **got: print(json.dumps(got, default=str)))

    def run(*arguments, toml=None, **variables):
        if toml is not None:
            (tmp_path / "c.toml").write_text(toml)
            arguments = (*arguments, "--config", str(tmp_path / "c.toml"))
        env = {f"STREAM_SENTIMENT_{name}": value for name, value in variables.items()}
        return CliRunner().invoke(cli, arguments, env=env, prog_name="stream-sentiment")

    return run


def options(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def refusal(result):
    assert result.exit_code == 2
    (line,) = result.stderr.splitlines()
    return line


def test_flag_beats_variable_beats_table_beats_top_level(run):
    toml = 'input-topic = "top"\n[worker]\ninput-topic = "table"'
    assert options(run("watch", toml=toml))["input_topic"] == "top"
    assert options(run("worker", toml=toml))["input_topic"] == "table"
    assert options(run("worker", toml=toml, INPUT_TOPIC="var"))["input_topic"] == "var"
    flagged = run("worker", "--input-topic", "flag", toml=toml, INPUT_TOPIC="var")
    assert options(flagged)["input_topic"] == "flag"


def test_subcommands_have_tables_and_the_file_can_come_from_a_variable(run, tmp_path):
    path = tmp_path / "other.toml"
    path.write_text('[dead-letters]\nreason = "a"\njson = true\n[dead-letters.list]\nreason = "b"')
    got = options(run("dead-letters", "list", CONFIG=str(path)))
    assert (got["reasons"], got["as_json"]) == (["b"], True)


def test_the_manuals_example_file_is_read(run):
    page = (ROOT / "docs/configuration.md").read_text("utf-8")
    got = options(run("worker", toml=re.search(r"```toml\n(.*?)```", page, re.S)[1]))
    assert (got["input_topic"], got["language_gate"], len(got["track"])) == ("posts", False, 2)


def test_settings_of_other_commands_are_allowed(run):
    assert options(run("watch", toml='delivery = "at-least-once"', INTERVAL="5m"))


@pytest.mark.parametrize(
    ("toml", "expected"),
    [
        ('input_topic = "a"', "unknown key 'input_topic'. Did you mean input-topic?"),
        ('[wroker]\ninput-topic = "a"', "Did you mean worker?"),
        ('[watch]\ndelivery = "a"', "unknown key 'delivery' in [watch]"),
        ("window-seconds = 1.5", "'window-seconds' in the configuration file"),
        ('input-topic = ["a", "b"]', "'input-topic' takes one value"),
        ("input-topic = ", "is not valid TOML"),
        ('"\\u001b[2J\\n" = 1', r"unknown key '\x1b[2J\n'"),
    ],
)
def test_a_wrong_file_is_refused_in_one_line(run, toml, expected):
    assert expected in refusal(run("worker", toml=toml))


def test_wrong_variables_are_refused_by_name(run):
    assert "Did you mean STREAM_SENTIMENT_INPUT_TOPIC?" in refusal(run("worker", INPUT_TOPICS="a"))
    assert "STREAM_SENTIMENT_METRICS_ADDRESS" in refusal(run("worker", METRICS_PORT="9200"))
    assert "STREAM_SENTIMENT_WINDOW_SECONDS" in refusal(run("worker", WINDOW_SECONDS="soon"))
    assert "not a JSON list" in refusal(run("worker", TRACK="[1]"))
    assert "No such file" in refusal(run("worker", CONFIG="/no/such.toml"))
    assert run("worker", "--help", INPUT_TOPICS="a").exit_code == 0


@pytest.mark.parametrize("service", ["", "WORKER_"])
def test_variables_that_kubernetes_injects_are_not_ours(run, service):
    injected = {
        "SERVICE_HOST": "10.0.0.1",
        "SERVICE_PORT": "9108",
        "SERVICE_PORT_METRICS": "9108",
        "PORT": "tcp://10.0.0.1:9108",
        "PORT_9108_TCP": "tcp://10.0.0.1:9108",
        "PORT_9108_TCP_PROTO": "tcp",
        "PORT_9108_TCP_PORT": "9108",
        "PORT_9108_TCP_ADDR": "10.0.0.1",
    }
    assert options(run("worker", **{service + name: value for name, value in injected.items()}))


def test_repeated_values_keep_their_spaces_and_commas(run):
    rules = ['acme=acme,"acme air"', "zed=zed; co"]
    assert options(run("worker", TRACK=rules[0]))["track"] == rules[:1]
    assert options(run("worker", TRACK="\n".join(rules)))["track"] == rules
    assert options(run("worker", TRACK=json.dumps(rules)))["track"] == rules
    assert options(run("worker", toml=f"track = {json.dumps(rules)}"))["track"] == rules


def test_a_table_gives_key_value_pairs(run):
    toml = (
        '[kafka-option]\nsasl.mechanism = "PLAIN"\n"check.crcs" = true\n[track]\na = ["b", "c d"]'
    )
    got = options(run("worker", toml=toml))
    assert got["kafka_option"] == ["sasl.mechanism=PLAIN", "check.crcs=true"]
    assert got["track"] == ["a=b,c d"]


def test_every_command_takes_a_file_and_lets_it_set_its_options():
    def leaves(command):
        children = subcommands(command).values()
        return [leaf for child in children for leaf in leaves(child)] if children else [command]

    for command in leaves(cli):
        assert any("--config" in param.opts for param in command.params), command.name
        assert all(setting.help for setting in settings_of(command)), command.name


@pytest.mark.parametrize(
    ("error", "code"),
    [(errors.InputError, 3), (errors.BrokerError, 5), (PermissionError, 1)],
)
def test_errors_are_one_harmless_line(monkeypatch, error, code):
    def fail(**_):
        raise error("bad\n\x1b]0;title\x07")

    monkeypatch.setattr(watch.command, "callback", fail)
    result = CliRunner().invoke(cli, ["watch"])
    assert (result.exit_code, result.stderr) == (code, "Error: bad\\n\\x1b]0;title\\x07\n")


def test_usage_errors_suggest(run):
    assert "Did you mean watch?" in refusal(run("wach"))
    assert "--since" in refusal(run("watch", "--sinse", "1h"))


def test_help_and_version_import_nothing_heavy():
    script = (
        "import sys; from stream_sentiment.cli.main import cli\n"
        "for flag in '--help', '--version': cli([flag], standalone_mode=False)\n"
        "assert not {'numpy', 'numba', 'kafka', 'rich', 'msgspec'} & set(sys.modules)"
    )
    shown = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert all(name in shown for name in COMMANDS)
    assert "stream-sentiment, version" in shown


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("wor", "plain,worker"),
        ("dead-letters replay --rea", "plain,--reason"),
        ("worker --delivery at", "plain,at-least-once"),
        ("classify pos", "file,pos"),
        ("models add min", "file,min"),
    ],
)
def test_shell_completion(words, expected):
    env = {
        "_STREAM_SENTIMENT_COMPLETE": "bash_complete",
        "COMP_WORDS": f"stream-sentiment {words}",
        "COMP_CWORD": str(len(words.split())),
    }
    result = CliRunner().invoke(cli, env=env, prog_name="stream-sentiment")
    assert result.stdout.split() == [expected]


def test_durations():
    assert list(map(duration, ["90", "500ms", "1.5m", "2h", "1d"])) == [90, 0.5, 90, 7200, 86400]
    for wrong in ("0", "-1", "nan", "1w", ""):
        with pytest.raises(click.BadParameter, match="length of time"):
            click.types.convert_type(duration)(wrong)
