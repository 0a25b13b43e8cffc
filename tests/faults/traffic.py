"""Numbered posts, and a ledger of where the broker put each.

All about a post follows from its number, so the checker needs nothing but the ledger.
"""

import threading
import time
from array import array
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
from confluent_kafka import Producer

from tests.clients import configuration

TAG = "acme"
# A text, the sign of its score under any sound model, and whether it has the tracked term.
TEXTS = [
    ("I love this so much, what a wonderful and happy day :)", 1, False),
    ("This is the worst service ever, I hate it and it is awful", -1, False),
    ("Thank you acme, the new release is great and I am so happy", 1, True),
    ("The meeting has been moved to the third floor on Tuesday", 0, False),
    ("So sad and angry, acme lost my order again, terrible :(", -1, True),
    ("Best concert of my life, the whole band was amazing!", 1, False),
    ("What a horrible, disgusting mess. I am sick of these idiots", -1, False),
]
CYCLE = 1000
# By the number's remainder.
BROKEN = {100: b'{"id":"%d","text":"cut sho', 600: b'{"id":"%d","text":["no string"]}'}
SKIPPED = {200: b'{"id":"%d","text":""}', 700: b'{"limit":{"track":%d}}'}
LATE_MS = 90_000

_SHAPES = BROKEN | SKIPPED
_POSTS = [b'{"id":"%%d","text":"%b"}' % text.encode() for text, _, _ in TEXTS]


def value_of(number):
    return (_SHAPES.get(number % CYCLE) or _POSTS[number % len(_POSTS)]) % number


def time_of(number, start_ms):
    """Every eleventh post is late, so one commit adds to several windows. Also takes an array."""
    return start_ms + number // 8 - (number % 11 == 0) * LATE_MS


@dataclass(frozen=True)
class Ledger:
    """The partition and offset of each post, by its number, as the broker acknowledged them."""

    partitions: np.ndarray
    offsets: np.ndarray
    start_ms: int


class Feed:
    """Writes posts with confluent-kafka. `ends` is the offset after each partition's last one."""

    def __init__(self, broker, topic):
        self.topic = topic
        self.sent = self.rate = 0
        self.ends = {}
        self._start_ms = int(time.time() - 3600) * 1000
        self._places = array("q")
        self._failures = []
        self._flowing = None
        self._stopping = threading.Event()
        settings = {"enable.idempotence": True, "message.timeout.ms": 0, "linger.ms": 20}
        settings |= {"compression.type": "lz4", "topic.metadata.refresh.interval.ms": 1000}
        settings |= {"queue.buffering.max.messages": 1_000_000, "reconnect.backoff.max.ms": 500}
        self._producer = Producer(configuration(broker, settings | {"on_delivery": self._note}))

    def send(self, count):
        for first in range(self.sent, self.sent + count, 10_000):
            while len(self._producer) > 200_000:
                self._producer.poll(0.05)
            for number in range(first, min(first + 10_000, self.sent + count)):
                when = time_of(number, self._start_ms)
                self._producer.produce(self.topic, value_of(number), b"%d" % number, timestamp=when)
            self._producer.poll(0)
        self.sent += count

    def flow(self, rate):
        """Sends `rate` posts a second in the background, until `finish`."""

        def run():
            began, before = time.monotonic(), self.sent
            while not self._stopping.wait(0.05):
                self.send(before + int((time.monotonic() - began) * rate) - self.sent)

        self.rate = rate
        self._stopping.clear()
        self._flowing = ThreadPoolExecutor(1).submit(run)

    def raise_if_broken(self):
        if self._flowing and self._flowing.done():
            self._flowing.result()

    def halt(self):
        self._stopping.set()
        if self._flowing:
            wait([self._flowing])

    def finish(self):
        """Stops the flow, and waits until the broker has everything."""
        self.halt()
        self.raise_if_broken()
        if self._producer.flush(180) or self._failures:
            raise RuntimeError(f"the feed could not write all its posts: {self._failures[:1]}")

    def ledger(self):
        places = np.array(self._places).reshape(-1, 3)
        _, partitions, offsets = places[np.argsort(places[:, 0])].T
        return Ledger(partitions, offsets, self._start_ms)

    def _note(self, error, message):
        if error:
            self._failures.append(error)
        else:
            # A batch that is acknowledged only through the next one comes without its offsets.
            partition = message.partition()
            offset = self.ends.get(partition, 0) if message.offset() is None else message.offset()
            self._places.extend((int(message.key()), partition, offset))
            self.ends[partition] = offset + 1
