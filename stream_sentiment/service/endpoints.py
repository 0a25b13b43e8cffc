"""/metrics, /healthz and /readyz."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from prometheus_client import CollectorRegistry, MetricsHandler

from stream_sentiment.errors import SettingsError
from stream_sentiment.service.health import Service

log = logging.getLogger(__name__)


@contextmanager
def serving(address: str, metrics: CollectorRegistry, service: Service) -> Iterator[str]:
    """Serve on a thread at HOST:PORT, and yield the address that was bound."""

    class Handler(MetricsHandler):
        registry = metrics
        timeout = 10

        def do_GET(self) -> None:
            path = urlsplit(self.path).path
            if path == "/metrics":
                super().do_GET()
            elif path == "/healthz":
                self._answer(service.healthy, "the loop has stalled")
            elif path == "/readyz":
                self._answer(service.ready, "not ready")
            else:
                self.send_error(HTTPStatus.NOT_FOUND, explain="Try /metrics, /healthz or /readyz")

        def _answer(self, good: bool, otherwise: str) -> None:
            self.send_response(HTTPStatus.OK if good else HTTPStatus.SERVICE_UNAVAILABLE)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"{'ok' if good else otherwise}\n".encode())

    host, colon, port = address.rpartition(":")
    if not (colon and host and port.isdecimal() and int(port) < 1 << 16):
        raise SettingsError(f"--metrics-address must be HOST:PORT, not {address!r}")

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        def handle_error(self, request: Any, client_address: Any) -> None:
            log.debug("a request for metrics or health failed", exc_info=True)

    try:
        server = Server((host.strip("[]"), int(port)), Handler)
    except OSError as error:
        raise SettingsError(
            f"cannot listen on {address} ({error.strerror}): choose another --metrics-address"
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, name="endpoints", daemon=True).start()
        try:
            yield f"{host}:{server.server_port}"
        finally:
            server.shutdown()
