"""Rebuild the bundled lr and nb from a folder of public data.

Stage `label` fine-tunes two transformers and needs a GPU. Stage `fit` reads what that left in the
work folder, and runs on one CPU core. Needs the `bundle` extra.
"""

import logging
from pathlib import Path

import click

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(["label", "fit"]), help="Run one stage, not both.")
@click.option("--work", type=FOLDER, default="build/bundle", show_default=True)
def main(data: Path, only: str | None, work: Path) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("recipes").setLevel(logging.INFO)
    work.mkdir(parents=True, exist_ok=True)
    # Imported here, so that each stage runs on a machine that has only its own libraries.
    if only != "fit":
        from recipes.bundle.corpus import build_corpus

        build_corpus(data, work)
    if only != "label":
        from recipes.bundle.fitting import build_models

        build_models(data)


if __name__ == "__main__":
    main()
