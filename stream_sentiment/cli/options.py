"""How an option is defined, and the options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
VARIABLE_PREFIX = "STREAM_SENTIMENT_"


def option(flag: str, *names: str, **attributes: Any) -> Callable[[Command], Command]:
    """`--some-name`, which is also `STREAM_SENTIMENT_SOME_NAME` and the TOML key `some-name`."""
    key = flag.split("/")[0].removeprefix("--")
    attributes.setdefault("show_default", True)
    variable = VARIABLE_PREFIX + key.upper().replace("-", "_")
    return click.option(flag, *names, envvar=variable, **attributes)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator."""

    def decorate(command: Command) -> Command:
        for add in reversed(options):
            command = add(command)
        return command

    return decorate
