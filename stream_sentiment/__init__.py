"""Sentiment for posts on Apache Kafka, and the same classifier as a library."""

from typing import TYPE_CHECKING, Any

from stream_sentiment.errors import StreamSentimentError

if TYPE_CHECKING:
    from stream_sentiment.classifier import Classifier

__all__ = ["Classifier", "StreamSentimentError"]


def __getattr__(name: str) -> Any:
    # Imported on first use: NumPy and Numba would make `--help` slow.
    if name == "Classifier":
        from stream_sentiment.classifier import Classifier

        return Classifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
