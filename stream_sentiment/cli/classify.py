"""`stream-sentiment classify`."""

import codecs
import gc
import os
import sys
from itertools import chain
from pathlib import Path
from typing import Any

import click

from stream_sentiment.cli.file_options import file_options_from, format_options, show_note
from stream_sentiment.cli.options import option
from stream_sentiment.cli.pipeline_options import pipeline_options, pipeline_settings_from

NOT_WRITTEN = (".xlsx", ".xls", ".parquet", ".gz", ".zip")


@click.command(short_help="Classify texts, files or standard input.")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@option("--text", multiple=True, help="A text to classify, instead of files. May be repeated.")
@option("--model", show_default="lr", help="lr, nb, a model file, or a version in the store.")
@option("--store", metavar="PATH|URL", help="A model store. Its promoted model is the default.")
@option("--explain", is_flag=True, help="Add the words that drove each result.")
@option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file. A .csv or .tsv gets the input's columns and the results.",
)
@option(
    "--output-format",
    type=click.Choice(["json", "csv", "table"], case_sensitive=False),
    show_default="a table on a terminal, else JSON Lines",
    help="The form of the output.",
)
@pipeline_options
@format_options
def command(files: tuple[str, ...], **options: Any) -> None:
    """Print one result for each record of each FILE, or of standard input, in order.

    A FILE is JSON Lines, JSON, CSV, TSV, xlsx, Parquet or plain text, and may be gzipped.
    """
    output = None if options["output"] == Path("-") else options["output"]
    suffix = output.suffix.lower() if output else ""
    if options["text"] and files:
        raise click.UsageError("Give --text or files, not both")
    if not options["text"] and not files and sys.stdin.isatty():
        raise click.UsageError("Give a file, --text, or texts on standard input (- to type them)")
    if suffix in NOT_WRITTEN:
        raise click.UsageError(f"--output cannot write {suffix}: name a .csv, .tsv or .jsonl file")

    # Loading Numba makes many lasting objects, which the usual threshold sweeps again and again.
    gc.set_threshold(50_000)
    from stream_sentiment.allocator import reuse_buffers
    from stream_sentiment.classifier import choose_model
    from stream_sentiment.console.classify_csv import as_csv
    from stream_sentiment.console.classify_file import Run
    from stream_sentiment.console.classify_output import as_json, as_table
    from stream_sentiment.console.destination import check_not_an_input, write
    from stream_sentiment.terminal import printable_lines

    reuse_buffers()
    names = () if options["text"] else files or ("-",)
    check_not_an_input(output, [*names, *filter(None, [options["model"]])])
    model = choose_model(options["model"], options["store"])
    run = Run(model, pipeline_settings_from(options), file_options_from(options), show_note)
    batches = run.over_files(names) if names else run.over_texts(options["text"])
    explainer = model if options["explain"] else None
    on_terminal = output is None and sys.stdout.isatty()
    usual = "csv" if suffix in (".csv", ".tsv") else "table" if on_terminal else "json"
    match options["output_format"] or usual:
        case "csv":
            delimiter = "\t" if suffix == ".tsv" else None
            chunks = as_csv(batches, explainer, delimiter, options["include_text"])
            # Without the mark, Excel does not read a file as UTF-8.
            chunks = chain([codecs.BOM_UTF8], chunks) if output else chunks
        case "table":
            chunks = as_table(batches, explainer, on_terminal and not os.environ.get("NO_COLOR"))
        case _:
            chunks = as_json(batches, explainer)
    if on_terminal and options["output_format"] in ("csv", "json"):
        chunks = map(printable_lines, chunks)
    write(chunks, output)
