"""`--config FILE`, and the check that every key and variable means something."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from stream_sentiment.cli.options import VARIABLE_PREFIX, Setting
from stream_sentiment.errors import SettingsError

CONFIG_VARIABLE = VARIABLE_PREFIX + "CONFIG"

# Kubernetes gives every pod these for each Service whose name starts with `stream-sentiment`.
# The value tells its `X_PORT` from a mistaken STREAM_SENTIMENT_METRICS_PORT=9200.
_FROM_KUBERNETES = re.compile(
    r"\w+_(SERVICE_(HOST|PORT\w*)=|PORT_\d+_(TCP|UDP|SCTP)\w*=|PORT=(tcp|udp|sctp)://)"
)

Table = dict[str, Any]


def add_config_option(command: click.Command) -> None:
    """Give `--config` to the command and to those under it."""
    for child in subcommands(command).values():
        add_config_option(child)
    takes_settings = settings_of(command) or not isinstance(command, click.Group)
    if takes_settings and all(param.envvar != CONFIG_VARIABLE for param in command.params):
        command.params.append(
            click.Option(
                ["--config"],
                type=click.Path(dir_okay=False, path_type=Path),
                envvar=CONFIG_VARIABLE,
                is_eager=True,
                expose_value=False,
                callback=_configure,
                help="Read options from this TOML file. STREAM_SENTIMENT_* variables override it.",
            )
        )


def subcommands(command: click.Command) -> dict[str, click.Command]:
    if not isinstance(command, click.Group):
        return {}
    ctx = click.Context(command)
    found = {name: command.get_command(ctx, name) for name in command.list_commands(ctx)}
    return {name: child for name, child in found.items() if child}


def settings_of(command: click.Command) -> list[Setting]:
    return [param for param in command.params if isinstance(param, Setting)]


def settings_under(command: click.Command) -> Iterator[Setting]:
    yield from settings_of(command)
    for child in subcommands(command).values():
        yield from settings_under(child)


def _configure(ctx: click.Context, _: click.Parameter, path: Path | None) -> None:
    if ctx.resilient_parsing:
        return
    _check_variables(ctx)
    # A file given to a group also serves the command under it.
    path = ctx.meta[CONFIG_VARIABLE] = path or ctx.meta.get(CONFIG_VARIABLE)
    if path is None:
        return
    table = _read(path)
    _check_keys(table, ctx.find_root().command, f"{path}: ")
    values = _values_for(ctx, table)
    ctx.default_map = {
        setting.name: _as_arguments(setting, values[setting.key], path)
        for setting in settings_of(ctx.command)
        if setting.name and setting.key in values
    }


def _check_variables(ctx: click.Context) -> None:
    unknown = {
        name
        for name, value in os.environ.items()
        if name.startswith(VARIABLE_PREFIX) and not _FROM_KUBERNETES.match(f"{name}={value}")
    } - {param.envvar for param in ctx.command.params if isinstance(param.envvar, str)}
    if not unknown:
        return
    known = {str(setting.envvar) for setting in settings_under(ctx.find_root().command)}
    if unknown := unknown - known:
        name = min(unknown)
        hint = suggestion(name, known | {CONFIG_VARIABLE}, VARIABLE_PREFIX)
        raise SettingsError(f"unknown variable {name}.{hint}")


def _read(path: Path) -> Table:
    import tomllib

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"cannot read --config {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid TOML: {error}") from error


def _check_keys(table: Table, command: click.Command, where: str, section: str = "") -> None:
    """A table may hold the options of its command, and tables for the commands under that."""
    children = subcommands(command)
    known = {setting.key for setting in settings_under(command)}
    for key, value in table.items():
        if key in children and isinstance(value, dict):
            _check_keys(value, children[key], where, f"{section}.{key}".lstrip("."))
        elif key not in known:
            place = f" in [{section}]" if section else ""
            hint = suggestion(key, (known | children.keys()) - {key})
            raise SettingsError(f"{where}unknown key '{key}'{place}.{hint}")


def _values_for(ctx: click.Context, table: Table) -> Table:
    """The top-level keys, overridden by `[models]`, overridden by `[models.add]`."""
    names: list[str] = []
    while ctx.parent:
        names.insert(0, ctx.info_name or "")
        ctx = ctx.parent
    values = dict(table)
    for name in names:
        table = table[name] if isinstance(table.get(name), dict) else {}
        values |= table
    return values


def _as_arguments(setting: Setting, value: Any, path: Path) -> str | list[str]:
    """As typed on the command line, so that it meets the same checks: 1.5 is no integer."""
    if not setting.multiple:
        values = [value]
    elif isinstance(value, dict):
        values = list(_pairs(value))
    else:
        values = value if isinstance(value, list) else [value]
    if any(isinstance(each, list | dict) for each in values):
        expected = "a list of plain values" if setting.multiple else "one value"
        raise SettingsError(f"{path}: '{setting.key}' takes {expected}")
    return [_text(each) for each in values] if setting.multiple else _text(value)


def _pairs(table: Table, prefix: str = "") -> Iterator[Any]:
    """`KEY=VALUE` for each entry. TOML reads `sasl.mechanism = …` as a table in a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _pairs(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield f"{prefix}{key}={','.join(map(_text, value))}"
        else:
            yield f"{prefix}{key}={_text(value)}"


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def suggestion(name: str, known: Iterable[str], prefix: str = "") -> str:
    """A sentence that offers the nearest known name, judged without the prefix they all share."""
    stems = {each.removeprefix(prefix).lower(): each for each in known}
    near = difflib.get_close_matches(name.removeprefix(prefix).lower(), stems, n=1)
    return f" Did you mean {stems[near[0]]}?" if near else ""
