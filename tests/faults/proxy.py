"""A loopback proxy between workers and their brokers, which cuts and stalls connections."""

import contextlib
import math
import socket
import threading
import time

# Kafka's numbers for the requests that tests hold back.
PRODUCE, END_TRANSACTION = 0, 26


class Link:
    """One client's connection. Nothing moves in a direction while its gate is clear."""

    def __init__(self, client, broker):
        self.client, self.broker = client, broker
        self.requests, self.responses = threading.Event(), threading.Event()
        self.resume()

    def resume(self):
        self.requests.set()
        self.responses.set()

    def cut(self):
        for end in (self.client, self.broker):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        self.resume()


class Proxy:
    """`routes` maps each port to listen on to a broker's port.

    What a stalled link holds is delivered when it resumes, even if the client has given up by
    then, as TCP would. `on_request(link, api_key)` is called before each request is passed on.
    `bytes_per_second` slows the requests of each link.
    """

    def __init__(self, routes):
        self.on_request = lambda link, api_key: None
        self.bytes_per_second = math.inf
        self._links = set()
        self._routes = {socket.create_server(("127.0.0.1", a)): b for a, b in routes.items()}

    def __enter__(self):
        for listener, port in self._routes.items():
            _in_background(self._accept, listener, port)
        return self

    def __exit__(self, *_):
        for listener in self._routes:
            with contextlib.suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)
            listener.close()
        for link in self.links():
            link.cut()

    def links(self):
        return list(self._links)

    def _accept(self, listener, port):
        with contextlib.suppress(OSError):
            while True:
                _in_background(self._serve, listener.accept()[0], port)

    def _serve(self, client, port):
        address = ("127.0.0.1", port)
        with client, contextlib.suppress(OSError), socket.create_connection(address) as broker:
            for end in (client, broker):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            link = Link(client, broker)
            self._links.add(link)
            responses = _in_background(self._pass_responses, link)
            self._pass_requests(link)
            responses.join()
            self._links.discard(link)

    def _pass_requests(self, link):
        with contextlib.suppress(OSError), link.client.makefile("rb") as stream:
            while size := stream.read(4):
                request = stream.read(int.from_bytes(size))
                self.on_request(link, int.from_bytes(request[:2]))
                time.sleep(len(request) / self.bytes_per_second)
                link.requests.wait()
                link.broker.sendall(size + request)
        with contextlib.suppress(OSError):
            link.broker.shutdown(socket.SHUT_WR)

    def _pass_responses(self, link):
        with contextlib.suppress(OSError):
            while data := link.broker.recv(1 << 18):
                link.responses.wait()
                link.client.sendall(data)
        link.cut()


def _in_background(work, *arguments):
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
