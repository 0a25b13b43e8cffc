"""`stream-sentiment demo`."""

import click

from stream_sentiment.cli.options import duration, option


@click.command("demo")
@option(
    "--duration",
    "seconds",
    type=duration,
    metavar="SECONDS",
    show_default="until Ctrl-C",
    help="Stop this long after the first results.",
)
def command(seconds: float | None) -> None:
    """See it run, with no Kafka, Docker or Java.

    The real worker and trainer read an invented feed from an embedded stand-in for Kafka.
    """
    click.secho("stream-sentiment demo: the real worker and trainer on invented posts.", bold=True)
    click.secho("The broker is an in-memory stand-in for Kafka. Ctrl-C stops.\n", dim=True)

    from stream_sentiment.demo.run import run_demo

    run_demo(seconds)
