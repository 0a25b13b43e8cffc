"""The frame around a long-running job."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from prometheus_client import CollectorRegistry

from stream_sentiment.service.endpoints import serving
from stream_sentiment.service.health import Service
from stream_sentiment.service.logs import configure_logs
from stream_sentiment.service.signals import set_by_signal

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ServiceSettings:
    metrics_address: str
    log_format: str = "text"
    log_level: str = "info"
    # The job's effective settings, logged once at the start. Secrets are already masked.
    summary: str = ""


@contextmanager
def running(
    settings: ServiceSettings, registry: CollectorRegistry, patience: float
) -> Iterator[Service]:
    """Set up logs, endpoints and signals; call it on the main thread.

    /healthz fails after `patience` seconds without a beat. SIGTERM or Ctrl-C sets `stopping`, and
    a second one ends the process at once.
    """
    configure_logs(settings.log_format, settings.log_level)
    service = Service(patience)

    with serving(settings.metrics_address, registry, service) as address:
        log.info("settings: %s", settings.summary)
        log.info("metrics and health at http://%s/metrics", address)
        with set_by_signal(service.stopping):
            yield service
