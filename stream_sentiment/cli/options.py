"""How an option is defined, and the kinds of value that several commands share."""

import json
import re
from collections.abc import Callable
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from stream_sentiment.errors import SettingsError
from stream_sentiment.training.samples import SAMPLES

Command = TypeVar("Command", bound=Callable[..., Any])
VARIABLE_PREFIX = "STREAM_SENTIMENT_"
SAMPLE = click.Choice(SAMPLES, case_sensitive=False)


class Setting(click.Option):
    """An option that is also a variable and a key of the configuration file."""

    @property
    def key(self) -> str:
        return self.opts[0].removeprefix("--")

    def value_from_envvar(self, ctx: click.Context) -> Any:
        value = self.resolve_envvar_value(ctx)
        if value is None or not self.multiple:
            return super().value_from_envvar(ctx)
        # click would split at spaces, which tracked terms and passwords may hold.
        if not value.lstrip().startswith("["):
            return [line.strip() for line in value.splitlines() if line.strip()]
        try:
            values = json.loads(value)
        except (ValueError, RecursionError):
            values = None
        if values is None or not all(isinstance(each, str) for each in values):
            raise SettingsError(f"{self.envvar} starts with [ but is not a JSON list of strings")
        return values

    def get_error_hint(self, ctx: click.Context | None) -> str:
        source = ctx.get_parameter_source(self.name) if ctx and self.name else None
        if source is ParameterSource.ENVIRONMENT:
            return str(self.envvar)
        if source is ParameterSource.DEFAULT_MAP:
            return f"'{self.key}' in the configuration file"
        return f"'{self.opts[0]}'"


def option(flag: str, *names: str, **attributes: Any) -> Callable[[Command], Command]:
    """`--some-name`, which is also `STREAM_SENTIMENT_SOME_NAME` and the TOML key `some-name`."""
    key = flag.split("/")[0].removeprefix("--")
    attributes.setdefault("show_default", True)
    variable = VARIABLE_PREFIX + key.upper().replace("-", "_")
    return click.option(flag, *names, cls=Setting, envvar=variable, **attributes)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator."""

    def decorate(command: Command) -> Command:
        for add in reversed(options):
            command = add(command)
        return command

    return decorate


json_option = option("--json", "as_json", is_flag=True, help="Print JSON.")

_UNIT_SECONDS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def duration(value: str | float) -> float:
    """The seconds in `90`, `500ms`, `90s`, `15m`, `2h` or `7d`. Give it as an option's `type`."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)(ms|[smhd]?)", str(value).strip())
    if not match or not float(match[1]):
        raise ValueError(f"{value!r} is not a length of time above zero, such as 90s, 15m or 2h")
    return float(match[1]) * _UNIT_SECONDS[match[2]]
