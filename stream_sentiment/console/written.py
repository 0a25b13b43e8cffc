"""The topics that exist only once a worker has run."""

import sys
import time

from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.topics import catalog
from stream_sentiment.errors import BrokerError


def require_written(connection: Connection, topic: str, *, wait: bool = False) -> None:
    missing = f"topic {topic} does not exist: start a worker, or give its --output-topic here too"
    with catalog(connection) as topics:
        if topics.partitions(topic):
            return
        if not wait:
            raise BrokerError(missing)
        print(f"Waiting, as {missing}.", file=sys.stderr)
        while not topics.partitions(topic):
            time.sleep(1)
