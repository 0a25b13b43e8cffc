"""Whether a job's loop is turning, and whether it is doing its work."""

import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress


class Service:
    """The loop reports here; /healthz, /readyz and systemd learn of it."""

    def __init__(self, patience: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.stopping = threading.Event()
        self._patience = patience
        self._clock = clock
        self._beaten_at = self._told_at = clock()
        self._ready = False

    @property
    def healthy(self) -> bool:
        return self._clock() - self._beaten_at < self._patience

    @property
    def ready(self) -> bool:
        return self._ready and self.healthy and not self.stopping.is_set()

    def beat(self) -> None:
        """The loop has come round again."""
        self._beaten_at = self._clock()
        if self._beaten_at - self._told_at >= 1:
            self._told_at = self._beaten_at
            tell_systemd("WATCHDOG=1")

    def set_ready(self, ready: bool) -> None:
        if ready and not self._ready:
            tell_systemd("READY=1")
        self._ready = ready


def tell_systemd(state: str) -> None:
    """The sd_notify protocol; nothing happens outside a unit of Type=notify."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            abstract = address.startswith("@")
            channel.sendto(state.encode(), "\0" + address[1:] if abstract else address)
