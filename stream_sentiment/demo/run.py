"""Starts the demo's parts, shows them until the time is up, and takes them down."""

import math
import os
import signal
import sys
import tempfile
import time
from contextlib import ExitStack

from rich.console import Console
from rich.live import Live

from stream_sentiment.broker.reading import TopicReader
from stream_sentiment.console.watch import REDRAW_S, LiveView, Span, WatchSettings, output_console
from stream_sentiment.demo.jobs import TOPICS, Jobs
from stream_sentiment.demo.screen import Screen
from stream_sentiment.demo.stand_in import StandInBroker
from stream_sentiment.service.logs import configure_logs

PREPARING = "Starting the worker. A first run also compiles its code, which takes a while."
SHOWN_S = 120
POLL_S = 0.02
STOP_S = 1.5


def run_demo(duration: float | None) -> None:
    """`duration` counts from the first results, so that even a short run shows some."""
    configure_logs("text", "error")
    topics = [TOPICS.input, TOPICS.output, TOPICS.distributions, TOPICS.dead_letters, TOPICS.labels]
    with (
        StandInBroker(topics) as broker,
        tempfile.TemporaryDirectory(
            prefix="stream-sentiment-", ignore_cleanup_errors=True
        ) as store,
    ):
        jobs = Jobs(broker, store)
        stop_signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda received, _: stop_signals.append(received))
        try:
            _show(output_console(), broker, jobs, duration or math.inf, stop_signals)
        finally:
            stopped = jobs.stop(STOP_S)
    if not stopped:
        # Python's own shutdown can crash under a thread that is in the middle of compiling.
        sys.stdout.flush()
        os._exit(0)


def _show(
    console: Console, broker: StandInBroker, jobs: Jobs, duration: float, stop_signals: list[int]
) -> None:
    view = LiveView(WatchSettings(TOPICS.distributions, Span(back_s=SHOWN_S)))
    screen = Screen(console, view)
    jobs.start(jobs.work)
    if not console.is_interactive:
        console.print(PREPARING)
    with console.status(PREPARING):
        while not jobs.service.ready:
            jobs.check()
            if stop_signals:
                return
            time.sleep(0.05)
    jobs.start(jobs.feed)
    jobs.start(jobs.train)

    with ExitStack() as stack:
        results = stack.enter_context(TopicReader(broker.connection, TOPICS.output))
        distributions = stack.enter_context(TopicReader(broker.connection, TOPICS.distributions))
        live = Live(console=console, auto_refresh=False)
        if console.is_interactive:
            stack.enter_context(live)
        ends_at = math.inf
        while time.monotonic() < ends_at and not stop_signals:
            jobs.check()
            screen.print_totals()
            newest, redraw_at = None, time.monotonic() + REDRAW_S
            # This broker hands out one record batch a request, so both must be asked often.
            while time.monotonic() < redraw_at:
                view.add(distributions.poll(POLL_S))
                newest = results.poll(POLL_S) or newest
            if newest:
                ends_at = min(ends_at, time.monotonic() + duration)
                screen.add_results(newest)
            while not jobs.news.empty():
                screen.add_news(jobs.news.get())
            live.update(screen.draw(), refresh=console.is_interactive)
        screen.print_totals(final=True)
