"""How labels are spelled. A label is an index into negative, neutral, positive."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from stream_sentiment.errors import InputError, SettingsError
from stream_sentiment.files.wording import listed
from stream_sentiment.model.table import NEGATIVE, NEUTRAL, POSITIVE

SKIP = -1
WORDS = {
    **dict.fromkeys(("negative", "neg"), NEGATIVE),
    **dict.fromkeys(("neutral", "neu", "neut"), NEUTRAL),
    **dict.fromkeys(("positive", "pos"), POSITIVE),
}
# Each numbering, and the sets of numbers that can only be it. 0/2 and 1/2 fit more than one.
NUMBERINGS: tuple[tuple[dict[str, int], tuple[set[str], ...]], ...] = (
    ({"0": NEGATIVE, "1": POSITIVE}, ({"0", "1"},)),
    ({"-1": NEGATIVE, "0": NEUTRAL, "1": POSITIVE}, ({"-1"},)),
    ({"0": NEGATIVE, "1": NEUTRAL, "2": POSITIVE}, ({"0", "1", "2"},)),
    ({"0": NEGATIVE, "2": NEUTRAL, "4": POSITIVE}, ({"0", "4"},)),
)
WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0+)?(?:e[+-]?0+)?")
# How R, pandas, Excel and databases write an empty cell.
MISSING = frozenset({"", "na", "nan", "<na>", "n/a", "#n/a", "null", "\\n"})


def spelling(value: object) -> str:
    """One form for `" POS."` and `"pos"`, and for `1`, `"+1"` and `1.0`. Empty for no label."""
    text = unicodedata.normalize("NFKC", "" if value is None else str(value))
    text = text.strip().removesuffix(".").casefold().replace("−", "-")
    number = WHOLE_NUMBER.fullmatch(text)
    return number[1] if number else text


def label_of(value: object, mapping: Mapping[str, int] | None = None) -> int | None:
    """A label seen on its own, as on a topic. A bare number means nothing without a mapping."""
    spelled = spelling(value)
    return (mapping or {}).get(spelled, WORDS.get(spelled))


def parse_label_map(entries: Collection[str]) -> dict[str, int]:
    """From `1=negative,2=negative,3=skip`, given once or in pieces."""
    mapping = {}
    for entry in ",".join(entries).split(",") if entries else ():
        value, _, meaning = entry.rpartition("=")
        label = label_of(meaning, {"skip": SKIP})
        if label is None or not spelling(value):
            raise SettingsError(
                f"--label-map takes VALUE=negative, neutral, positive or skip, not {entry!r}"
            )
        mapping[spelling(value)] = label
    return mapping


def meanings(spellings: Collection[str], mapping: Mapping[str, int], source: str) -> dict[str, int]:
    """What each of one file's distinct labels means, or an error that asks for a mapping."""
    known = {**WORDS, **mapping}
    unknown = set(spellings) - known.keys()
    if not unknown:
        return {spelled: known[spelled] for spelled in spellings}
    if all(known.get(spelled, SKIP) == SKIP for spelled in spellings):
        for numbering, signs in NUMBERINGS:
            if unknown <= numbering.keys() and any(sign <= unknown for sign in signs):
                return {spelled: (numbering | known)[spelled] for spelled in spellings}
    names = sorted(unknown)
    problem = (
        f"has only one class, {names[0]!r}, and its meaning is not clear"
        if len(spellings) == 1
        else f"has labels whose meaning is not clear: {listed(names)}"
    )
    raise InputError(
        f"{source} {problem}. Say what each means with --label-map VALUE=MEANING,... "
        "where a meaning is negative, neutral, positive or skip, or name another --label-field"
    )
