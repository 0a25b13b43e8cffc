"""The options that say how to read a data file."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import click

from stream_sentiment.cli.options import Command, option, together
from stream_sentiment.terminal import printable

if TYPE_CHECKING:
    from stream_sentiment.files.options import FileOptions

FIELDS = ("text_field", "id_field", "time_field", "tag_field", "label_field")


def _delimiter(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value in ("tab", "\\t"):
        return "\t"
    if value is not None and (len(value) != 1 or not value.isascii() or value in '"\r\n'):
        raise click.BadParameter("give one ASCII character, or 'tab'")
    return value


def field_option(role: str) -> Callable[[Command], Command]:
    unless = "" if role == "tag" else ", if it has no usual name"
    return option(
        f"--{role}-field",
        f"--{role}-column",
        metavar="NAME",
        help=f"The column or JSON path of the {role}{unless}.",
    )


format_options = together(
    option(
        "--input-format",
        type=click.Choice(["json", "csv", "tsv", "text"]),
        help="How to read a text file, if its name and first lines mislead.",
    ),
    option("--encoding", default="utf-8", help="Of text files without a byte-order mark."),
    option("--delimiter", callback=_delimiter, help="Between cells, if not , ; | or a tab."),
    option(
        "--header/--no-header",
        default=True,
        help="Without a header, columns are named 1, 2, 3...",
    ),
    option("--sheet", metavar="NAME", help="The sheet of a workbook that has several tables."),
)

file_options = together(
    field_option("text"),
    field_option("label"),
    field_option("id"),
    option(
        "--label-map",
        multiple=True,
        metavar="VALUE=MEANING,...",
        help="What unusual labels mean: negative, neutral, positive or skip.",
    ),
    format_options,
)


def file_options_from(options: Mapping[str, Any]) -> "FileOptions":
    from stream_sentiment.files.labels import parse_label_map
    from stream_sentiment.files.options import FileOptions

    fields: dict[str, Any] = {name: options.get(name) for name in FIELDS}
    return FileOptions(
        format=options["input_format"],
        encoding=options["encoding"],
        delimiter=options["delimiter"],
        header=options["header"],
        sheet=options["sheet"],
        label_map=parse_label_map(options.get("label_map", ())),
        **fields,
    )


def show_note(note: str) -> None:
    """What the reader left out or assumed."""
    click.echo(f"Note: {printable(note)}", err=True)
