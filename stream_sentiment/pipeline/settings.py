"""The choices that change what the pipeline makes of a message."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass, field

from stream_sentiment.errors import SettingsError
from stream_sentiment.feeds.paths import FieldPaths


@dataclass(frozen=True, slots=True)
class Tracked:
    """A post that has any of `terms` gets `tag`."""

    tag: str
    terms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PipelineSettings:
    include_text: bool = False
    language_gate: bool = True
    skip_retweets: bool = False
    fields: FieldPaths = field(default_factory=FieldPaths)
    tracked: tuple[Tracked, ...] = ()
    window_ms: int = 60_000


def parse_tracked(rules: Iterable[str]) -> tuple[Tracked, ...]:
    """From rules like `acme=acme,@acmehelp,"acme air"`. A lone `acme` means `acme=acme`."""
    return tuple(map(_parse_rule, rules))


def _parse_rule(rule: str) -> Tracked:
    tag, equals, listed = " ".join(rule.split()).partition("=")
    cells = next(csv.reader([listed if equals else tag], skipinitialspace=True))
    terms = tuple(filter(None, map(str.strip, cells)))
    if not tag.strip() or not terms or not (equals or len(terms) == 1):
        raise SettingsError(f'--track {rule!r}: write TAG=TERM,TERM, as in acme=acme,"acme air"')
    return Tracked(tag.strip() if equals else terms[0], terms)
