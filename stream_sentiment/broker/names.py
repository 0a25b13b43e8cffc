"""The names that make up one deployment."""

import re
from dataclasses import dataclass

from stream_sentiment.errors import SettingsError


@dataclass(frozen=True, slots=True)
class Topics:
    input: str
    output: str
    distributions: str
    dead_letters: str
    labels: str
    group_id: str

    def __post_init__(self) -> None:
        others = (self.output, self.distributions, self.dead_letters, self.labels)
        for name in (self.input, *others):
            check_topic_name(name)
        if self.input in others:
            raise SettingsError(
                f"topic {self.input} is the input and also has another role:"
                " give --input-topic a topic of its own"
            )
        if self.dead_letters in (self.output, self.distributions):
            raise SettingsError(
                f"topic {self.dead_letters} would mix dead letters with results:"
                " give --dead-letter-topic a topic of its own"
            )


def check_topic_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name) or name in (".", ".."):
        raise SettingsError(
            f"{name!r} is no topic name: Kafka allows up to 249 letters, digits, '.', '_' and '-'"
        )
