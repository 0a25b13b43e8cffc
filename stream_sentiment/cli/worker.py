"""`stream-sentiment worker`."""

from typing import Any

import click

from stream_sentiment.cli.kafka_options import (
    connection_from,
    connection_options,
    topic_options,
    topics_from,
)
from stream_sentiment.cli.options import duration, option
from stream_sentiment.cli.pipeline_options import (
    pipeline_options,
    pipeline_settings_from,
    window_option,
)
from stream_sentiment.cli.service_options import service_from, service_options


def _batch_interval(value: str) -> float:
    if (seconds := duration(value)) > 5:
        raise ValueError("a batch may wait 5s at most")
    return seconds


@click.command("worker")
@connection_options
@topic_options
@option(
    "--group-id",
    metavar="NAME",
    show_default="stream-sentiment.OUTPUT",
    help="The consumer group whose workers share the input. A new one starts at the oldest post.",
)
@option(
    "--delivery",
    type=click.Choice(["exactly-once", "at-least-once"], case_sensitive=False),
    default="exactly-once",
    help="At-least-once needs no transactions, and may repeat results after a failure.",
)
@option(
    "--batch-interval",
    type=_batch_interval,
    metavar="DURATION",
    show_default="50ms; 10ms at-least-once",
    help="The least time between batches when there is no backlog. Longer costs less CPU.",
)
@option(
    "--model",
    metavar="MODEL",
    show_default="the store's promoted model, else lr",
    help="lr, nb, a model file, or a version in the store. This pins the model.",
)
@option("--store", metavar="PATH|URL", help="The model store.")
@option("--shadow", metavar="MODEL", help="Also score with this model, and export the agreement.")
@option("--review-topic", metavar="TOPIC", help="Send a few posts here, with text, to be labelled.")
@option(
    "--review-rate",
    type=click.IntRange(1, 1_000_000),
    metavar="POSTS",
    default=10,
    help="The most posts a minute that one worker sends for review.",
)
@pipeline_options
@window_option
@service_options(9108)
def command(**options: Any) -> None:
    """Classify the posts of a Kafka topic, and publish results and distributions."""
    from stream_sentiment.worker.job import run_daemon
    from stream_sentiment.worker.settings import ModelChoice, Review, WorkerSettings

    review_topic = options["review_topic"]
    settings = WorkerSettings(
        topics_from(options),
        pipeline_settings_from(options),
        ModelChoice(options["model"], options["store"], options["shadow"]),
        exactly_once=options["delivery"] == "exactly-once",
        batch_interval=options["batch_interval"],
        review=Review(review_topic, options["review_rate"]) if review_topic else None,
    )
    run_daemon(connection_from(options), settings, service_from(options))
