"""The options that say where Kafka is, and which topics make up the deployment."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stream_sentiment.cli.options import option, together

if TYPE_CHECKING:
    from stream_sentiment.broker.connection import Connection
    from stream_sentiment.broker.names import Topics

connection_options = together(
    option(
        "--bootstrap-servers",
        metavar="HOST:PORT,...",
        show_default="localhost:9092",
        help="Where Kafka is. Overrides the one in --kafka-config.",
    ),
    option(
        "--kafka-config",
        type=click.Path(dir_okay=False, path_type=Path),
        help="A client.properties file, with security settings for instance.",
    ),
    option(
        "--kafka-option",
        multiple=True,
        metavar="KEY=VALUE",
        help="One Kafka client setting. Overrides --kafka-config. May be repeated.",
    ),
)

topic_options = together(
    option("--input-topic", metavar="TOPIC", default="tweets", help="The topic of posts."),
    option("--output-topic", metavar="TOPIC", default="sentiment", help="The topic of results."),
    *(
        option(flag, metavar="TOPIC", show_default=f"OUTPUT.{name}", help=f"The topic of {what}.")
        for flag, name, what in (
            ("--distribution-topic", "distributions", "distributions; may be the output topic"),
            ("--dead-letter-topic", "dead-letters", "broken input records"),
            ("--labels-topic", "labels", "labels for the trainer"),
        )
    ),
)


def connection_from(options: Mapping[str, Any]) -> "Connection":
    from stream_sentiment.broker.properties import connection_from_settings

    return connection_from_settings(
        options["bootstrap_servers"], options["kafka_config"], options["kafka_option"]
    )


def topics_from(options: Mapping[str, Any]) -> "Topics":
    """From `topic_options`, and from `--group-id` where the command has it."""
    from stream_sentiment.broker.names import Topics

    output = options["output_topic"]
    return Topics(
        input=options["input_topic"],
        output=output,
        distributions=options["distribution_topic"] or f"{output}.distributions",
        dead_letters=options["dead_letter_topic"] or f"{output}.dead-letters",
        labels=options["labels_topic"] or f"{output}.labels",
        group_id=options.get("group_id") or f"stream-sentiment.{output}",
    )
