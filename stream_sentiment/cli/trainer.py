"""`stream-sentiment trainer`"""

from typing import Any

import click
from click.core import ParameterSource

from stream_sentiment.cli.file_options import file_options, file_options_from
from stream_sentiment.cli.kafka_options import (
    connection_from,
    connection_options,
    topic_options,
    topics_from,
)
from stream_sentiment.cli.models import store_option
from stream_sentiment.cli.options import SAMPLE, duration, option
from stream_sentiment.cli.service_options import service_from, service_options


@click.command()
@click.argument("files", nargs=-1)
@store_option
@option("--once", is_flag=True, help="Refresh once and exit, for cron.")
@option("--interval", type=duration, metavar="DURATION", default="5m", help="Between refreshes.")
@option("--files-only", is_flag=True, help="Do not connect to Kafka.")
@option(
    "--base",
    metavar="MODEL",
    show_default="the promoted model's own base",
    help="What candidates start from: lr, nb, a model file, or a version in the store.",
)
@option(
    "--topic-sample",
    type=SAMPLE,
    default="correction",
    help="How posts were picked, for labels on the topic that do not say.",
)
@option(
    "--file-sample",
    type=SAMPLE,
    default="random",
    help="How posts were picked, for labels in files that do not say.",
)
@option(
    "--min-held-out",
    type=click.IntRange(min=20),
    default=50,
    help="Held-out random labels needed to judge a candidate. One in four is held out.",
)
@option(
    "--auto-promote/--no-auto-promote",
    default=True,
    help="Without it, a candidate that passes the gate waits for `models promote`.",
)
@connection_options
@topic_options
@file_options
@service_options(default_port=9109)
def command(**options: Any) -> None:
    """Adapt the model to the labels topic and FILES, and promote it if it is better."""
    from stream_sentiment.service.logs import configure_logs
    from stream_sentiment.service.metrics import TrainerMetrics, new_registry
    from stream_sentiment.service.running import running
    from stream_sentiment.trainer.job import PATIENCE_SECONDS, Trainer, TrainerSettings
    from stream_sentiment.trainer.sources import Sources
    from stream_sentiment.training.gate import GateSettings

    sources = Sources(
        connection=None if options["files_only"] else connection_from(options),
        topic=topics_from(options).labels,
        files=options["files"],
        file_options=file_options_from(options),
        topic_sample=options["topic_sample"],
        file_sample=options["file_sample"],
    )
    gate = GateSettings(options["min_held_out"], options["auto_promote"])
    settings = TrainerSettings(
        options["store"], sources, options["interval"], options["base"], gate
    )
    registry = new_registry()
    source = click.get_current_context().get_parameter_source("metrics_address")
    if options["once"] and source is ParameterSource.DEFAULT:
        # Nobody scrapes so short a run, and the port may be another trainer's.
        configure_logs(options["log_format"], options["log_level"])
        Trainer(settings, TrainerMetrics(registry)).refresh()
        return
    with running(service_from(options), registry, PATIENCE_SECONDS) as service:
        trainer = Trainer(settings, TrainerMetrics(registry))
        if options["once"]:
            trainer.refresh()
        else:
            trainer.run(service)
