"""The library's errors as ours: temporary, or permanent with a cause and a cure."""

from collections.abc import Iterator
from contextlib import contextmanager

from kafka.errors import KafkaError

from stream_sentiment.broker.diagnosis import permanent
from stream_sentiment.errors import BrokerError


class TemporaryError(BrokerError):
    """Worth another try, with new clients. A command that does not try again just prints it."""


@contextmanager
def attempting(action: str) -> Iterator[None]:
    """`action` completes "cannot ...". Only `BrokerError` and our own bugs get out."""
    try:
        yield
    except KafkaError as error:
        raise permanent(error) or TemporaryError(f"cannot {action}: {error}") from error
