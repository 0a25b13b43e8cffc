"""Loopback ports for the servers that tests start."""

import random
import socket

# Below the range that systems hand to outgoing connections, one of which could otherwise take
# the port of a broker while that broker is down.
PORTS = range(15_000, 32_000)
_handed_out = set()


def is_free(port):
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def free_port():
    """A port that nothing listens on, and that this process has not handed out before."""
    while True:
        port = random.SystemRandom().choice(PORTS)
        if port not in _handed_out and is_free(port):
            _handed_out.add(port)
            return port
