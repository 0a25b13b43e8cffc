"""The options that say how messages are read, tagged and counted."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from stream_sentiment.cli.file_options import field_option
from stream_sentiment.cli.options import option, together

if TYPE_CHECKING:
    from stream_sentiment.pipeline.settings import PipelineSettings

pipeline_options = together(
    option("--include-text", is_flag=True, help="Put each post's text in its result."),
    field_option("text"),
    field_option("id"),
    field_option("time"),
    option(
        "--tag-field",
        "--tag-column",
        metavar="NAME",
        help="The column or JSON path of a tag, or of a list of tags.",
    ),
    option(
        "--track",
        multiple=True,
        metavar="TAG=TERM,...",
        help="Tag the posts that have one of these words or phrases. May be repeated.",
    ),
    option(
        "--language-gate/--no-language-gate",
        default=True,
        help="Skip posts in a language that the model cannot read.",
    ),
    option("--skip-retweets", is_flag=True, help="Skip retweets and reblogs."),
)

window_option = option(
    "--window-seconds",
    type=click.IntRange(1, 366 * 86_400),
    metavar="SECONDS",
    default=60,
    help="The length of a distribution's window.",
)


def pipeline_settings_from(options: Mapping[str, Any]) -> "PipelineSettings":
    """From `pipeline_options`, and from `window_option` where the command has it."""
    from stream_sentiment.feeds.paths import FieldPaths
    from stream_sentiment.pipeline.settings import PipelineSettings, parse_tracked

    window = {"window_ms": options["window_seconds"] * 1000} if "window_seconds" in options else {}
    return PipelineSettings(
        include_text=options["include_text"],
        language_gate=options["language_gate"],
        skip_retweets=options["skip_retweets"],
        fields=FieldPaths(*(options[f"{name}_field"] for name in ("text", "id", "time", "tag"))),
        tracked=parse_tracked(options["track"]),
        **window,
    )
