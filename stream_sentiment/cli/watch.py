"""`stream-sentiment watch`."""

import sys
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import click

from stream_sentiment.cli.kafka_options import (
    connection_from,
    connection_options,
    topic_options,
    topics_from,
)
from stream_sentiment.cli.options import duration, json_option, option


def since(value: str) -> dict[str, float]:
    """The fields of a `Span`."""
    if value == "all":
        return {}
    with suppress(ValueError):
        return {"back_s": duration(value)}
    with suppress(ValueError):
        moment = datetime.fromisoformat(value)
        return {"from_s": moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()}
    raise ValueError(f"{value!r} is none of: a length such as 2h, a time such as 2027-01-31, all")


@click.command("watch")
@option(
    "--since",
    type=since,
    metavar="WHEN",
    show_default="1h; with --json or --csv, all",
    help="Posts dated from this long ago (15m, 2d), from this time (2027-01-31T09:00, UTC) or all.",
)
@option("--tag", "tags", multiple=True, metavar="TAG", help="Show only this tag. Repeatable.")
@json_option
@option("--csv", "as_csv", is_flag=True, help="Print one CSV row for each window and tag.")
@option(
    "--every",
    type=duration,
    metavar="DURATION",
    help="With --json or --csv, merge windows into longer ones, such as 1h.",
)
@option(
    "--follow/--no-follow",
    default=None,
    show_default="only the view on a terminal",
    help="Keep reading after the end of the topic.",
)
@topic_options
@connection_options
def command(**options: Any) -> None:
    """Show sentiment per tag as it happens.

    Sums the workers' distribution records into volume, shares, the trend of the mean score and
    the histogram of scores. --json and --csv print each window's totals instead.
    """
    exporting = options["as_json"] or options["as_csv"]
    if options["as_json"] and options["as_csv"]:
        raise click.UsageError("Give --json or --csv, not both.")
    if options["every"] and not exporting:
        raise click.UsageError("--every needs --json or --csv.")

    from stream_sentiment.console import watch

    span, follow = options["since"], options["follow"]
    settings = watch.WatchSettings(
        topic=topics_from(options).distributions,
        span=watch.Span(**(since("all" if exporting else "1h") if span is None else span)),
        tags=frozenset(options["tags"]),
        follow=not exporting and sys.stdout.isatty() if follow is None else follow,
        every_ms=max(round(options["every"] * 1000), 1) if options["every"] else None,
    )
    try:
        if exporting:
            watch.write(connection_from(options), settings, "csv" if options["as_csv"] else "json")
        else:
            watch.show(connection_from(options), settings)
    except KeyboardInterrupt:
        # Ctrl-C is how following ends. Anything else that it cut short is incomplete.
        if not settings.follow:
            raise
