"""`evaluate`: measures models, and shows the figures."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from stream_sentiment.console.destination import check_not_an_input, write
from stream_sentiment.console.progress import shown_progress
from stream_sentiment.errors import SettingsError
from stream_sentiment.terminal import printable
from stream_sentiment.training.assessment import Comparison, Trial
from stream_sentiment.training.posts import Posts, Sources
from stream_sentiment.training.report import page, tables


def evaluate(sources: Sources, trial: Trial, as_json: bool, report: Path | None) -> None:
    if report:
        check_target(report, sources.files)
    posts = read_posts(sources)
    with shown_progress() as progress:
        comparison = trial.run(posts, source_names(sources), progress)
    if report:
        write([page.render(comparison).encode()], report)
        print(printable(f"Wrote the report to {report}"), file=sys.stderr)
    if as_json:
        print(json.dumps(comparison.as_json()))
    else:
        show_comparison(comparison, Console())


def check_target(target: Path, inputs: Sequence[str]) -> None:
    """Refuses a path before the work rather than after it."""
    if not target.parent.is_dir():
        raise SettingsError(f"cannot write {target}: there is no folder {target.parent}")
    check_not_an_input(target, inputs)


def read_posts(sources: Sources) -> Posts:
    with shown_progress() as progress:
        progress("Reading the files", 0, 1)
        posts, notes = sources.read()
    for note in notes:
        print(printable(f"Note: {note}"), file=sys.stderr)
    return posts


def source_names(sources: Sources) -> str:
    """Without their folders: a report is passed on, and those would tell of this machine."""
    names = ("standard input" if name == "-" else Path(name).name or name for name in sources.files)
    return ", ".join(names)


def show_comparison(comparison: Comparison, console: Console) -> None:
    console.print(Text(printable(comparison.subject), "bold"), soft_wrap=True)
    show_table(tables.overview(comparison), console)
    several = len(comparison.assessments) > 1
    for result in comparison.assessments:
        if several:
            console.print(Text(f"\n{result.name}", "bold underline"))
        show_table(tables.per_class(result), console)
        show_table(tables.confusion(result), console)
        if not several:
            show_table(tables.calibration(result), console)
    for note in comparison.notes:
        console.print(Text(f"\n{note}", "yellow"), soft_wrap=True)


def show_table(table: tables.Table, console: Console) -> None:
    """Never narrowed to fit, since that would cut digits off."""
    rows = [table.header, *table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    console.print()
    for row, cells in enumerate(rows, -1):
        line = Text(cells[0].ljust(widths[0]), "bold" if row < 0 else "")
        for at in range(1, len(cells)):
            style = "green" if (row, at) in table.marked else ""
            line.append(cells[at].rjust(widths[at] + 3), style)
        console.print(line, soft_wrap=True)
