"""The `stream-sentiment` command."""

import importlib
import os
import sys

import click

from stream_sentiment.errors import StreamSentimentError

# Each is the `command` of the module of its name.
COMMANDS = (
    "demo",
    "worker",
    "trainer",
    "classify",
    "train",
    "evaluate",
    "models",
    "feed",
    "watch",
    "dead-letters",
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"stream_sentiment.cli.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="stream-sentiment", prog_name="stream-sentiment")
def cli() -> None:
    """Sentiment for posts on Apache Kafka. Start with `stream-sentiment demo`."""


def main() -> None:
    # Idle BLAS threads spin on the other cores, and nothing here gains from them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        cli(prog_name="stream-sentiment")
    except StreamSentimentError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(error.exit_code)
