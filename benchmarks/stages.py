"""The worker with a CPU clock around each stage. The last argument names the file for the times."""

import atexit
import json
import sys
import time
from pathlib import Path

from stream_sentiment.broker.group import GroupReader
from stream_sentiment.cli.main import main
from stream_sentiment.feeds.reader import FeedReader
from stream_sentiment.pipeline.process import Pipeline
from stream_sentiment.worker.accounting import Accounts
from stream_sentiment.worker.batch import BatchBuilder
from stream_sentiment.worker.loop import Worker
from stream_sentiment.worker.session import Session

STAGES = {
    "Checksums and record batches in": (GroupReader, "next"),
    "JSON in": (FeedReader, "read"),
    "Tokens, language gate and scores": (Pipeline, "judge"),
    "Results and distributions as JSON": (BatchBuilder, "build"),
    "Partitions and record batches out": (Session, "publish"),
    "Metrics": (Accounts, "committed"),
    "Commit, and the rest of the loop": (Worker, "_serve"),
}
OTHER_THREADS = "kafka-python's network threads"
seconds = dict.fromkeys([*STAGES, OTHER_THREADS], 0.0)
# For each stage that is under way, the time of the stages that it has called.
within = []


def timed(stage, function):
    def call(*arguments):
        if not within and function.__name__ != "_serve":
            return function(*arguments)  # Warming up.
        began, others = time.thread_time(), time.process_time() - time.thread_time()
        within.append(0.0)
        try:
            return function(*arguments)
        finally:
            took = time.thread_time() - began
            seconds[stage] += took - within.pop()
            if within:
                within[-1] += took
            else:
                seconds[OTHER_THREADS] += time.process_time() - time.thread_time() - others

    return call


if __name__ == "__main__":
    report = Path(sys.argv.pop())
    for stage, (owner, name) in STAGES.items():
        setattr(owner, name, timed(stage, getattr(owner, name)))
    atexit.register(lambda: report.write_text(json.dumps(seconds)))
    main()
