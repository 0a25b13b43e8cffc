"""`stream-sentiment models`"""

import click

from stream_sentiment.cli.options import json_option, option

store_option = option(
    "--store",
    required=True,
    metavar="PATH|URL",
    help="The model store: a folder, or an fsspec URL.",
)
reason_option = option("--reason", default="", metavar="TEXT", help="Why, for the history.")


@click.group()
def command() -> None:
    """Look at the model store, and choose the model that workers serve."""


@command.command("list")
@store_option
@json_option
def list_versions(store: str, as_json: bool) -> None:
    """List the versions, oldest first."""
    from stream_sentiment.console import models

    click.echo(models.listing(store, as_json))


@command.command()
@click.argument("version", required=False)
@store_option
@json_option
def show(version: str | None, store: str, as_json: bool) -> None:
    """Show a version's lineage, figures and history. The default is the promoted one."""
    from stream_sentiment.console import models

    click.echo(models.details(store, version, as_json))


@command.command()
@store_option
@json_option
def history(store: str, as_json: bool) -> None:
    """List all that happened in the store, oldest first."""
    from stream_sentiment.console import models

    click.echo(models.history(store, as_json))


@command.command()
@click.argument("model")
@store_option
@click.option("--promote", is_flag=True, help="Promote it too.")
@reason_option
def add(model: str, store: str, promote: bool, reason: str) -> None:
    """Store MODEL (a file, lr or nb) and print its version. Makes the store if there is none."""
    from stream_sentiment.model.catalog import resolve
    from stream_sentiment.model.store import Store

    loaded = resolve(model)
    opened = Store.create(store)
    opened.add(loaded, reason)
    if promote:
        opened.promote(loaded.name, reason)
    click.echo(loaded.name)


@command.command()
@click.argument("version")
@store_option
@reason_option
def promote(version: str, store: str, reason: str) -> None:
    """Make workers serve VERSION, or `bundled`."""
    from stream_sentiment.model.store import Store

    click.echo(_now_serving(Store.open(store).promote(version, reason).promoted))


@command.command()
@store_option
@reason_option
def rollback(store: str, reason: str) -> None:
    """Go back to the model before. The trainer will not promote the one that is left again."""
    from stream_sentiment.model.store import Store

    index = Store.open(store).rollback(reason)
    click.echo(f"Rolled back {index.history[-1].version}. {_now_serving(index.promoted)}")


def _now_serving(name: str) -> str:
    from stream_sentiment.model.store_index import BUNDLED

    return f"Workers now serve {'the bundled model' if name == BUNDLED else name}."
