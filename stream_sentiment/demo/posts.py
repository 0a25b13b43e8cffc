"""An invented feed: three invented brands, whose customers' mood rises and falls."""

import itertools
import json
import math
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

Message = tuple[bytes, bytes]


@dataclass(frozen=True)
class Brand:
    name: str
    things: tuple[str, ...]
    weight: int
    mood_period_s: float
    mood_phase: float

    def mood(self, seconds: float) -> float:
        """From -1 to 1, `seconds` after the feed began."""
        return math.sin(2 * math.pi * (seconds / self.mood_period_s + self.mood_phase))


BRANDS = (
    Brand("Quokkair", ("flight", "crew", "lounge", "seat", "check-in", "app"), 5, 70, 0.3),
    Brand("Fernbrew", ("latte", "espresso", "bagel", "cafe", "cold brew", "menu"), 3, 110, 0.95),
    Brand("Voltlark", ("phone", "update", "charger", "camera", "headset", "watch"), 2, 45, 0.7),
)

PHRASES = {
    "negative": (
        "the {brand} {thing} is terrible",
        "worst {thing} ever, never again {brand}",
        "so disappointed with the {brand} {thing} 😡",
        "I hate the new {thing} from {brand}",
        "{brand} ruined my day with that awful {thing}",
        "not happy with the {thing} at all, {brand}",
        "ugh, the {brand} {thing} is a joke :(",
    ),
    "neutral": (
        "does anyone know when the {brand} {thing} is due?",
        "{brand} will announce its next {thing} on Tuesday",
        "reading an article about the {brand} {thing}",
        "where do I find details of the {thing}, {brand}?",
        "{brand} has posted a notice about the {thing}",
        "the {brand} {thing} is listed on their site",
    ),
    "positive": (
        "I love the {brand} {thing} 😍",
        "best {thing} ever, thank you {brand}!",
        "the new {brand} {thing} is fantastic",
        "so happy with the {thing} from {brand} :)",
        "{brand} made my day, what a great {thing}",
        "really impressed by the {brand} {thing}",
    ),
}
# This crowd's own words. No bundled model knows them, which gives the trainer something to learn.
SLANG = {
    "negative": ("the {brand} {thing} is pure glonk", "{brand} has snarfled the {thing} again"),
    "positive": ("the {brand} {thing} is so zibby", "{brand} has a plimsy new {thing}"),
}
SLANG_SHARE = 0.25
SLANG_EXAMPLES = {
    phrase.format(brand="Quokkair", thing="app"): label
    for label, phrases in SLANG.items()
    for phrase in phrases
}
OPENINGS = ("", "", "", "ok so ", "honestly ", "update: ", "well, ", "today ", "fyi ")
ENDINGS = ("", "", " #monday", " #travel", " #weekend", " @sam", " @kit", " @robin", " #news")
FOREIGN = (
    "heute warte ich schon wieder seit zwei Stunden auf meinen Anschluss",
    "mañana vamos a probar el nuevo desayuno con toda la familia",
)
FOREIGN_SHARE = 0.02
BROKEN_SHARE = 0.002


class Crowd:
    """Writes posts, and knows what each was meant to say."""

    def __init__(self, seed: int | None = None) -> None:
        self._random = random.Random(seed)
        self._ids = itertools.count(time.time_ns())

    def post(self, seconds: float) -> tuple[Brand, str, str]:
        """A brand, a text about it and the text's true label, in the mood of that moment."""
        pick = self._random.choice
        # Unhappy customers write more.
        weights = [each.weight * (1 - 0.6 * each.mood(seconds)) for each in BRANDS]
        (brand,) = self._random.choices(BRANDS, weights)
        swing = 0.3 * brand.mood(seconds)
        (label,) = self._random.choices(list(PHRASES), [0.35 - swing, 0.3, 0.35 + swing])
        slang = label in SLANG and self._random.random() < SLANG_SHARE
        phrase = pick((SLANG if slang else PHRASES)[label])
        text = phrase.format(brand=brand.name, thing=pick(brand.things))
        return brand, pick(OPENINGS) + text + pick(ENDINGS), label

    def message(self, seconds: float) -> Message:
        """In the shape of X's filtered stream, whose matching rules become tags."""
        brand, text, _ = self.post(seconds)
        chance = self._random.random()
        if chance < FOREIGN_SHARE:
            text = self._random.choice(FOREIGN)
        post_id = str(next(self._ids))
        created_at = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        value = json.dumps(
            {
                "data": {"id": post_id, "text": text, "created_at": created_at},
                "matching_rules": [{"id": "1", "tag": brand.name.lower()}],
            }
        ).encode()
        return post_id.encode(), value[:30] if chance > 1 - BROKEN_SHARE else value

    def label(self, seconds: float) -> Message:
        """A randomly sampled post with its true label, for the labels topic."""
        _, text, label = self.post(seconds)
        post_id = str(next(self._ids))
        value = {"id": post_id, "text": text, "label": label, "sample": "random"}
        return post_id.encode(), json.dumps(value).encode()


def live_feed(rate: float) -> Iterator[list[Message]]:
    """`rate` messages a second for ever, handed over ten times a second."""
    crowd = Crowd()
    began = last = time.monotonic()
    owed = 0.0
    while True:
        time.sleep(0.1)
        now = time.monotonic()
        # At most a second's worth, so that a laptop waking from sleep sends no flood.
        count, owed = divmod(owed + rate * min(now - last, 1), 1)
        last = now
        yield [crowd.message(now - began) for _ in range(int(count))]
