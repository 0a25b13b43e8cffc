"""What can be chosen about a textbook model."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class TextbookSettings:
    tokenizer: Literal["classic", "whitespace"] = "classic"
    # For `read_stop_words`. Unset: English for the classic tokenizer, and otherwise none.
    stop_words: str | None = None
    vocabulary_size: int | None = None
    # The rest is for frequency LR only.
    distinct: bool = False
    learning_rate: float | None = None
    steps: int = 1500
    tolerance: float = 0.0
