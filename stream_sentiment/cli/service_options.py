"""The options of the long-running jobs."""

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import click

from stream_sentiment.cli.kafka_options import connection_from, topics_from
from stream_sentiment.cli.options import Command, option, together
from stream_sentiment.terminal import without_credentials

if TYPE_CHECKING:
    from stream_sentiment.service.running import ServiceSettings


def service_options(default_port: int) -> Callable[[Command], Command]:
    return together(
        option(
            "--metrics-address",
            metavar="HOST:PORT",
            default=f"127.0.0.1:{default_port}",
            help="Where /metrics, /healthz and /readyz are served.",
        ),
        option(
            "--log-format",
            type=click.Choice(["text", "json"], case_sensitive=False),
            default="text",
            help="The form of log lines, which go to standard error.",
        ),
        option(
            "--log-level",
            type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
            default="info",
            help="The least that is logged. `debug` adds the Kafka client's warnings.",
        ),
    )


def service_from(options: Mapping[str, Any]) -> "ServiceSettings":
    """For a command that also has `connection_options` and `topic_options`."""
    from stream_sentiment.service.running import ServiceSettings

    topics = topics_from(options)
    effective = {
        **options,
        "distribution_topic": topics.distributions,
        "dead_letter_topic": topics.dead_letters,
        "labels_topic": topics.labels,
        "group_id": topics.group_id if "group_id" in options else None,
        # The connection describes these itself, without its secrets.
        "bootstrap_servers": connection_from(options).describe(),
        "kafka_option": None,
    }
    summary = " ".join(
        f"{name.replace('_', '-')}={_shown(value)}"
        for name, value in sorted(effective.items())
        if value not in (None, ())
    )
    return ServiceSettings(
        options["metrics_address"], options["log_format"], options["log_level"], summary
    )


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return json.dumps(list(map(_shown, value)), ensure_ascii=False)
    return json.dumps(value) if isinstance(value, bool) else without_credentials(str(value))
