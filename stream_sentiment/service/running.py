"""The frame around a long-running job."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from prometheus_client import CollectorRegistry

from stream_sentiment.service.endpoints import serving
from stream_sentiment.service.health import Service, tell_systemd
from stream_sentiment.service.logs import configure_logs

log = logging.getLogger(__name__)

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


@dataclass(frozen=True, slots=True)
class ServiceSettings:
    metrics_address: str
    log_format: str = "text"
    log_level: str = "info"
    # The job's effective settings, logged once at the start. Secrets are already masked.
    summary: str = ""


@contextmanager
def running(
    settings: ServiceSettings, registry: CollectorRegistry, patience: float = 60
) -> Iterator[Service]:
    """Set up logs, endpoints and signals; call it on the main thread.

    /healthz fails after `patience` seconds without a beat. SIGTERM or Ctrl-C sets `stopping`, and
    a second one ends the process at once.
    """
    configure_logs(settings.log_format, settings.log_level)
    service = Service(patience)

    def stop(*_: object) -> None:
        # The handler may have interrupted a wait that holds the event's own lock.
        threading.Thread(target=service.stopping.set).start()
        tell_systemd("STOPPING=1")
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)

    with serving(settings.metrics_address, registry, service) as address:
        log.info("settings: %s", settings.summary)
        log.info("metrics and health at http://%s/metrics", address)
        before = {number: signal.signal(number, stop) for number in _STOP_SIGNALS}
        try:
            yield service
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
