"""Kill a real trainer at each step that writes, and look at what it leaves.

    python -m tests.store.crashes URL BOOTSTRAP TOPIC BASE_MODEL

A process of its own, since it forks: that saves each victim the seconds of starting up.
"""

import itertools
import json
import os
import signal
import sys
import tempfile

from fsspec.core import get_filesystem_class, split_protocol
from prometheus_client import CollectorRegistry

from stream_sentiment.broker.connection import Connection
from stream_sentiment.errors import ModelError
from stream_sentiment.model import store_files
from stream_sentiment.model.store import Store
from stream_sentiment.service.metrics import TrainerMetrics
from stream_sentiment.trainer.job import Trainer, TrainerSettings
from stream_sentiment.trainer.ledger import LedgerFiles
from stream_sentiment.trainer.sources import Sources


def die_at(step):
    steps = itertools.count()

    def watch(frame, event, called):
        if frame.f_code.co_filename == store_files.__file__:
            wrote = event == "c_return" and called.__name__ in ("write", "link")
            done = event == "return" and frame.f_code.co_name in ("create", "remove")
            if (wrote or done) and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(watch)


def in_child(work):
    """Returns the exit code and what `work` returned."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        os.write(writing, json.dumps(work()).encode())
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        answer = json.loads(pipe.read() or "null")
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), answer


def main(url, bootstrap, topic, base):
    def refresh(place, fatal_step=None):
        if fatal_step is not None:
            die_at(fatal_step)
        settings = TrainerSettings(place, Sources(Connection(bootstrap), topic), base=base)
        Trainer(settings, TrainerMetrics(CollectorRegistry())).refresh()

    def state(place):
        try:
            store = Store.open(place)
        except ModelError as error:
            return str(error)
        index = store.index()
        return {
            "promoted": store.promoted().name,
            "versions": [store.load(version.name).name for version in index.versions],
            "history": [event.action for event in index.history],
            "labels": len(LedgerFiles(store).read()[1].entries),
        }

    def recover(place):
        left = state(place)
        refresh(place)
        return left, state(place)

    with tempfile.TemporaryDirectory() as folder:
        refresh(folder)  # Loads the kernels once for all children.
    get_filesystem_class(split_protocol(url)[0])
    for step in itertools.count():
        place = f"{url}/{step}"
        code, _ = in_child(lambda place=place, step=step: refresh(place, step))
        _, states = in_child(lambda place=place: recover(place))
        print(json.dumps([code, states]), flush=True)
        if code != -signal.SIGKILL:
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
