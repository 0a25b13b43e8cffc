"""The `stream-sentiment` command."""

import atexit
import gc
import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import click

from stream_sentiment.cli.completion import offer_files
from stream_sentiment.cli.config import add_config_option, suggestion
from stream_sentiment.errors import SettingsError, StreamSentimentError
from stream_sentiment.terminal import printable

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
INTERRUPTED = 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"stream_sentiment.cli.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        add_config_option(command)
        offer_files(command)
        # click would cut a summary at the edge of the terminal. This one is wrapped.
        command.short_help = command.get_short_help_str(limit=200)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            ctx.fail(f"No such command '{args[0]}'.{suggestion(args[0], COMMANDS)}")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _one_line_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_line_errors():
            return super().invoke(ctx)


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        message = " ".join(error.format_message().split())
        if error.ctx:
            stop = "" if message.endswith((".", "?", ")")) else "."
            message += f"{stop} See '{error.ctx.command_path} --help'."
        _fail(message, SettingsError.exit_code)
    except StreamSentimentError as error:
        _fail(str(error), error.exit_code)
    except BrokenPipeError:
        # The reader of our output has gone, as `head` does. click ends quietly.
        raise
    except OSError as error:
        _fail(str(error), StreamSentimentError.exit_code)
    except KeyboardInterrupt:
        raise click.exceptions.Exit(INTERRUPTED) from None


def _fail(message: str, exit_code: int) -> NoReturn:
    click.echo(f"Error: {printable(message)}", err=True)
    raise click.exceptions.Exit(exit_code)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="stream-sentiment", prog_name="stream-sentiment")
def cli() -> None:
    """Sentiment for posts on Apache Kafka. Start with `stream-sentiment demo`."""


def main() -> None:
    # Idle BLAS threads spin on the other cores, and nothing here gains from them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Numba makes many lasting objects, which the interpreter would sweep once more as it exits.
    atexit.register(gc.freeze)
    cli(prog_name="stream-sentiment")
