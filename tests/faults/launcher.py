"""The real command line, with the steps of the commit wrapped so that a test can strike at one.

A test writes "SIGNAL MOMENT" to the file named by $FAULT_ORDER. At that moment the process
removes the file and sends itself the signal. $FAULT_WITHOUT names a guard to take out,
and $FAULT_PARENT the process to end with.
"""

import functools
import os
import signal
import threading
import time
from pathlib import Path

from stream_sentiment.broker import seams
from stream_sentiment.broker.group import GroupReader
from stream_sentiment.broker.writing import TopicWriter
from stream_sentiment.cli.main import main

STEPS = [
    (TopicWriter, "begin"),
    (TopicWriter, "send"),
    (TopicWriter, "flush"),
    (TopicWriter, "send_offsets"),
    (TopicWriter, "commit"),
    (GroupReader, "commit"),
]
# Long enough for a request to leave, and mostly too short for its answer.
IN_FLIGHT_SECONDS = 0.002


def strike_if_ordered(moment, delay=0):
    order = Path(os.environ["FAULT_ORDER"])
    if order.exists():
        name, _, ordered_moment = order.read_text().partition(" ")
        if ordered_moment == moment:
            order.unlink()
            strike = functools.partial(os.kill, os.getpid(), signal.Signals[name])
            if delay:
                threading.Timer(delay, strike).start()
            else:
                strike()


def wrap(owner, name):
    step = getattr(owner, name)

    def wrapped(*arguments, **options):
        strike_if_ordered(f"before {name}")
        strike_if_ordered(f"during {name}", IN_FLIGHT_SECONDS)
        result = step(*arguments, **options)
        strike_if_ordered(f"after {name}")
        return result

    setattr(owner, name, wrapped)


def without_fencing():
    """Offsets go in under the bare group id, so the broker cannot tell a zombie from a member."""
    send_offsets = TopicWriter.send_offsets
    TopicWriter.send_offsets = lambda writer, topic, positions, membership: send_offsets(
        writer, topic, positions, membership.group_id
    )


def without_flush():
    """Offsets are committed without waiting for the broker to take the results."""
    TopicWriter.flush = lambda writer: None


def without_new_epoch():
    """The producer goes on as it was after a request of its transaction went unanswered."""
    seams.watch_for_strays = lambda producer: threading.Event()


def end_with(parent):
    """A suite that dies must not leave workers behind."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=end_with, args=[int(os.environ["FAULT_PARENT"])], daemon=True).start()
    if guard := os.environ.get("FAULT_WITHOUT"):
        {"fencing": without_fencing, "flush": without_flush, "epoch": without_new_epoch}[guard]()
    for owner, name in STEPS:
        wrap(owner, name)
    main()
