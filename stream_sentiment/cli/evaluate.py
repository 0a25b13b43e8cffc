"""`stream-sentiment evaluate`."""

from pathlib import Path
from typing import Any

import click

from stream_sentiment.cli import training_options as shared
from stream_sentiment.cli.options import json_option, option


@click.command()
@option(
    "--model",
    "models",
    multiple=True,
    metavar="MODEL",
    help="lr, nb, a model file, or a version in --store. Repeat to compare.",
    show_default="the store's promoted model, else lr",
)
@json_option
@option(
    "--report",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="FILE.html",
    help="Also write a page with plots and the worst mistakes. It quotes those posts.",
)
@option(
    "--algorithm",
    "algorithms",
    type=shared.ALGORITHM,
    multiple=True,
    metavar="NAME",
    help=f"Cross-validate one of {shared.ALGORITHM_NAMES}. Repeat to compare.",
)
@option(
    "--folds",
    type=click.IntRange(2),
    metavar="N",
    help="Of the cross-validation.  [default: 10]",
)
@shared.split_options
@shared.recipe_options
@shared.source_options
def command(**options: Any) -> None:
    """Measure models on labelled posts.

    FILE is anything that `train` reads. Every post is scored, whatever its language. With
    --algorithm, the training options apply as they do to `train`.
    """
    from stream_sentiment.console.evaluation import evaluate
    from stream_sentiment.training.assessment import trial_from

    trial = trial_from(options)
    evaluate(shared.sources_from(options), trial, options["as_json"], options["report"])
