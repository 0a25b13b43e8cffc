"""The options of `train`, which `evaluate` also takes to cross-validate."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from stream_sentiment.cli.file_options import file_options, file_options_from
from stream_sentiment.cli.options import SAMPLE, option, together

if TYPE_CHECKING:
    from stream_sentiment.training.posts import Sources

ALGORITHM = click.Choice(
    ["lr", "nb", "svm", "frequency-lr", "sparse-lr", "multinomial-nb", "binarized-nb"],
    case_sensitive=False,
)
ALGORITHM_NAMES = ", ".join(ALGORITHM.choices)


def _finite(ctx: click.Context, _: click.Parameter, value: float | None) -> float | None:
    # NaN passes every range check.
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a finite number")
    return value


split_options = together(
    option(
        "--hold-out",
        type=click.FloatRange(0, 1, min_open=True, max_open=True),
        callback=_finite,
        metavar="SHARE",
        help="Keep this share of each class, from its end, out of training, and measure on it.",
    ),
    option(
        "--shuffle-seed",
        type=click.IntRange(0),
        metavar="N",
        help="Shuffle the posts before dividing them.",
    ),
)

recipe_options = together(
    option("--base", metavar="MODEL", help="Adapt this model, instead of starting from nothing."),
    option("--store", metavar="PATH|URL", help="Where to find a model that is named by version."),
    option(
        "--class-weights",
        type=click.Choice(["balanced", "none"]),
        help="lr, nb, svm: whether a rare class counts as much as others.",
        show_default="balanced",
    ),
    option(
        "--tokenizer",
        type=click.Choice(["classic", "whitespace"]),
        help="Textbook models: NLTK's preprocessing, or a plain split.",
        show_default="classic",
    ),
    option(
        "--stop-words",
        metavar="LANGUAGE|FILE|none",
        help="Textbook models: words to drop.",
        show_default="english; none with whitespace",
    ),
    option(
        "--vocabulary-size",
        type=click.IntRange(1),
        metavar="N",
        help="Textbook models: keep only the N most frequent words.",
    ),
    option("--distinct", is_flag=True, help="frequency-lr: sum over a post's distinct tokens."),
    option(
        "--learning-rate",
        type=click.FloatRange(0, min_open=True),
        callback=_finite,
        metavar="RATE",
        help="frequency-lr: the step size.",
        show_default="1e-9, or less where that could diverge",
    ),
    option(
        "--steps",
        type=click.IntRange(1, 1_000_000),
        metavar="N",
        help="frequency-lr: the most steps of gradient descent.",
        show_default="1500",
    ),
    option(
        "--tolerance",
        type=click.FloatRange(0),
        callback=_finite,
        metavar="CHANGE",
        help="frequency-lr: stop once a step changes the cost by less.",
    ),
)

source_options = together(
    click.argument("files", metavar="FILE...", nargs=-1, required=True),
    option("--two-class", is_flag=True, help="Leave out neutral posts, and never answer neutral."),
    option(
        "--file-sample",
        type=SAMPLE,
        default="random",
        help="How a post was picked for labelling, where its file does not say.",
    ),
    file_options,
)


def sources_from(options: Mapping[str, Any]) -> "Sources":
    from stream_sentiment.training.posts import Sources

    return Sources(
        options["files"], file_options_from(options), options["file_sample"], options["two_class"]
    )
