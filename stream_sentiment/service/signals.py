"""SIGTERM and Ctrl-C as a request to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from stream_sentiment.service.health import tell_systemd

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


@contextmanager
def set_by_signal(stopping: threading.Event) -> Iterator[threading.Event]:
    """On the main thread. The first signal sets the event, and a second ends the process."""

    def stop(*_: object) -> None:
        # The handler may have interrupted a wait that holds the event's own lock.
        threading.Thread(target=stopping.set).start()
        tell_systemd("STOPPING=1")
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)

    before = {number: signal.signal(number, stop) for number in _STOP_SIGNALS}
    try:
        yield stopping
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
