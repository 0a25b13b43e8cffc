"""Rebuild the bundled lr and nb from a folder of public data.

Needs the `bundle` extra. docs/model-card.md describes the folder and the method.
"""

import logging
from pathlib import Path

import click

from recipes.bundle.finishing import finish
from recipes.bundle.fitting import fit_tables
from recipes.bundle.lessons import prepare_lessons
from recipes.bundle.meanings import Meanings
from recipes.bundle.priors import word_priors
from recipes.bundle.sources import VALIDATION, read_set, read_training
from recipes.bundle.vocabulary import spellings
from stream_sentiment.columns import Column
from stream_sentiment.model.catalog import BUNDLED_FOLDER
from stream_sentiment.model.file import save
from stream_sentiment.training.evaluation import measure


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    default="build/bundle",
    show_default=True,
    help="Keeps the transformers' work for the next build. Empty it after changing the teacher.",
)
def main(data: Path, cache: Path) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("recipes").setLevel(logging.INFO)
    try:
        posts, words = read_training(data), spellings(data)
        validation = [read_set(data, f"{name}.val") for name in VALIDATION]
    except FileNotFoundError as error:
        raise click.ClickException(f"{error.filename} is missing") from error
    cache.mkdir(parents=True, exist_ok=True)
    kept = cache / "meanings.npz"
    if not kept.exists() or Meanings.load(kept).words != list(words):
        Meanings.of(words).save(kept)
    meanings = Meanings.load(kept)

    lessons = prepare_lessons(posts, meanings, data, cache)
    keys, tables = fit_tables(posts, lessons, list(words), word_priors(meanings, data))
    for algorithm, fitted in tables.items():
        model = finish(algorithm, keys, fitted, posts.texts, validation)
        save(model, BUNDLED_FOLDER / f"{algorithm}.npz")
        for name, held in zip(VALIDATION, validation, strict=True):
            figures = measure(held.labels, model.score(Column.of_texts(held.texts)).probabilities)
            click.echo(f"{model.name} on {name}.val: macro recall {figures.macro_recall:.1%}")


if __name__ == "__main__":
    main()
