"""`stream-sentiment feed`."""

import threading
from pathlib import Path
from typing import Any

import click

from stream_sentiment.cli.file_options import (
    field_option,
    file_options,
    file_options_from,
    show_note,
)
from stream_sentiment.cli.kafka_options import (
    connection_from,
    connection_options,
    topic_options,
    topics_from,
)
from stream_sentiment.cli.options import SAMPLE, option

JETSTREAM = "wss://jetstream2.us-east.bsky.network/subscribe"
DEMO_RATE = 200


@click.command(short_help="Send a file, or a live feed, to the input topic.")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@option(
    "--rate",
    type=click.FloatRange(0.01, 1e9),
    metavar="N",
    help=f"Records a second. Without it, a file goes at full speed, and `demo` at {DEMO_RATE}.",
)
@option("--labels", is_flag=True, help="Send labelled posts to the labels topic instead.")
@option(
    "--file-sample",
    type=SAMPLE,
    default="random",
    help="With --labels: how the posts were picked, where the file does not say.",
)
@option("--jetstream-url", metavar="URL", default=JETSTREAM, help="Where `bluesky` reads.")
@option(
    "--cursor-file",
    type=click.Path(dir_okay=False, path_type=Path),
    show_default="under ~/.local/state",
    help="Where `bluesky` keeps its position.",
)
@connection_options
@topic_options
@file_options
@field_option("time")
@field_option("tag")
def command(sources: tuple[str, ...], **options: Any) -> None:
    """Send posts to the input topic.

    A SOURCE is a data file, - for standard input, `bluesky` for Bluesky's public posts as they
    appear, or `demo` for invented ones.
    """
    from stream_sentiment.files.wording import counted

    live = {"bluesky": _bluesky, "demo": _demo}.get(sources[0])
    if live and (len(sources) > 1 or options["labels"]):
        raise click.UsageError(f"`{sources[0]}` goes with no other source, and has no labels")
    topics = topics_from(options)
    topic = topics.labels if options["labels"] else topics.input
    sent = live(topic, options) if live else _files(sources, topic, options)
    click.echo(f"Sent {counted(sent, 'record')} to topic {topic}.", err=True)


def _files(sources: tuple[str, ...], topic: str, options: dict[str, Any]) -> int:
    from itertools import chain

    from stream_sentiment.console.feed_file import label_batches, post_batches, send
    from stream_sentiment.files.labelled import read_labelled

    if options["labels"]:
        data = read_labelled(sources, file_options_from(options))
        for note in data.notes:
            show_note(note)
        batches = label_batches(data, options["file_sample"])
    else:
        batches = post_batches(sources, file_options_from(options), show_note)
    # A file that cannot be read should say so before Kafka is touched.
    batches = chain([next(batches)], batches)
    return send(connection_from(options), topic, batches, options["rate"])


def _demo(topic: str, options: dict[str, Any]) -> int:
    from itertools import takewhile

    from stream_sentiment.columns import Column
    from stream_sentiment.console.feed_file import send
    from stream_sentiment.demo.posts import live_feed
    from stream_sentiment.service.signals import set_by_signal

    with set_by_signal(threading.Event()) as stopping:
        posts = takewhile(lambda _: not stopping.is_set(), live_feed(options["rate"] or DEMO_RATE))
        batches = ((Column.of([k for k, _ in p]), Column.of([v for _, v in p])) for p in posts)
        return send(connection_from(options), topic, batches, None)


def _bluesky(topic: str, options: dict[str, Any]) -> int:
    from stream_sentiment.console.bluesky import Bridge, topic_outlet
    from stream_sentiment.console.bluesky_cursor import Cursor, default_cursor_file
    from stream_sentiment.service.logs import configure_logs
    from stream_sentiment.service.signals import set_by_signal

    if options["rate"]:
        raise click.UsageError("`bluesky` sets its own pace, so it takes no --rate")
    configure_logs("text", "info")
    connection = connection_from(options)
    path = options["cursor_file"] or default_cursor_file(connection.bootstrap_servers, topic)
    with set_by_signal(threading.Event()) as stopping:
        outlet = topic_outlet(connection, topic)
        bridge = Bridge(options["jetstream_url"], outlet, Cursor(path), stopping)
        bridge.run()
    return bridge.sent
