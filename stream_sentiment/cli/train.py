"""`stream-sentiment train`."""

from pathlib import Path
from typing import Any

import click

from stream_sentiment.cli import training_options as shared
from stream_sentiment.cli.options import json_option, option


@click.command()
@option(
    "--algorithm",
    type=shared.ALGORITHM,
    show_default="lr, or that of --base",
    metavar="NAME",
    help=f"One of {shared.ALGORITHM_NAMES}. The last four are the textbook models.",
)
@option(
    "--output",
    required=True,
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Where to write the model.",
)
@json_option
@shared.split_options
@shared.recipe_options
@shared.source_options
def command(**options: Any) -> None:
    """Train a model on labelled posts.

    FILE is a data file, a folder with a subfolder for each class, - for standard input, or one of
    NLTK's corpora twitter_samples and movie_reviews. For a small set of English posts, add
    --base lr.
    """
    from stream_sentiment.console.training import train
    from stream_sentiment.training.recipe import recipes_from
    from stream_sentiment.training.splits import Split

    if options["shuffle_seed"] is not None and options["hold_out"] is None:
        raise click.UsageError("--shuffle-seed applies only with --hold-out")
    if options["base"] and options["two_class"]:
        raise click.UsageError("--two-class does not apply with --base, whose classes are kept")
    algorithm = options["algorithm"] or (None if options["base"] else "lr")
    (recipe,) = recipes_from([algorithm] if algorithm else [], options)
    split = Split(hold_out=options["hold_out"], shuffle_seed=options["shuffle_seed"])
    train(shared.sources_from(options), recipe, split, options["output"], options["as_json"])
