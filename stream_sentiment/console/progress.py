"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from stream_sentiment.training.dataset import Progress

SECONDS_BETWEEN_LINES = 5.0


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A bar on a terminal. A log gets a line every few seconds, so quick work leaves none."""
    console = Console(stderr=True)
    if not console.is_interactive:
        yield _lines()
        return
    stage_column = bars.TextColumn("{task.description}", markup=False)
    columns = (bars.SpinnerColumn(), stage_column, bars.BarColumn(), bars.TimeElapsedColumn())
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
        task = display.add_task("Starting", total=1)
        # A task that reaches its total stops its clock, and another stage may follow.
        yield lambda stage, done, total: display.update(
            task, description=stage, completed=min(done / total, 0.999)
        )


def _lines() -> Progress:
    due = time.monotonic() + SECONDS_BETWEEN_LINES

    def report(stage: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            print(f"{stage}: {done / total:.0%}", file=sys.stderr)
            due = time.monotonic() + SECONDS_BETWEEN_LINES

    return report
