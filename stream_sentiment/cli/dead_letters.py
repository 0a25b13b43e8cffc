"""`stream-sentiment dead-letters`."""

from typing import Any

import click

from stream_sentiment.cli.kafka_options import (
    connection_from,
    connection_options,
    topic_options,
    topics_from,
)
from stream_sentiment.cli.options import json_option, option

reason_option = option(
    "--reason",
    "reasons",
    multiple=True,
    metavar="REASON",
    help="Only the dead letters with this reason. Repeatable.",
)


@click.group("dead-letters")
def command() -> None:
    """List or replay the records that workers found broken."""


@command.command("list")
@reason_option
@json_option
@option("--include-text", is_flag=True, help="Also show each record's value.")
@topic_options
@connection_options
def list_command(**options: Any) -> None:
    """Show each dead letter's source, reason and state."""
    from stream_sentiment.console.listing import ListSettings, list_letters

    reasons = frozenset(options["reasons"])
    settings = ListSettings(reasons, options["as_json"], options["include_text"])
    list_letters(connection_from(options), topics_from(options).dead_letters, settings)


@command.command("replay")
@reason_option
@topic_options
@connection_options
def replay_command(**options: Any) -> None:
    """Send dead letters back to the topic they came from.

    Mend the cause first. Each letter is sent once, with its record's key, value and headers,
    however often this is run. Letters that were cut to fit are reported and not sent.
    """
    from stream_sentiment.console.replay import replay, summary

    topic = topics_from(options).dead_letters
    for line in summary(replay(connection_from(options), topic, frozenset(options["reasons"]))):
        click.echo(line)
