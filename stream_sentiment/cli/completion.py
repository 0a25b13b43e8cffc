"""What the shell offers where a command takes free text."""

import click
from click.shell_completion import CompletionItem

from stream_sentiment.cli.config import subcommands


class _Text(click.types.StringParamType):
    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


def offer_files(command: click.Command) -> None:
    """Sources, models and stores may be names or paths, for which click would offer nothing."""
    for child in subcommands(command).values():
        offer_files(child)
    for param in command.params:
        if param.type is click.STRING:
            param.type = _Text()
