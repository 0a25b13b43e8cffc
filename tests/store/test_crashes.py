import json
import signal
import subprocess
import sys

from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.file import save
from tests.clients import create_topic, produce
from tests.processes import ROOT
from tests.trainer import world


def test_kill_9_at_any_step_leaves_a_valid_store_and_the_next_run_finishes(url, kafka, tmp_path):
    topic, base = create_topic(kafka), tmp_path / "base.npz"
    produce(kafka, topic, world.records(world.posts(600, seed=1)))
    save(world.base(), base)
    command = [sys.executable, "-m", "tests.store.crashes", url, kafka, topic, base]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    *killed, (code, (finished, _)) = map(json.loads, done.stdout.splitlines())

    assert (code, finished["history"], finished["labels"]) == (0, ["promoted"], 600), done.stderr
    assert len(killed) >= 5
    empty = {"promoted": resolve("lr").name, "versions": [], "history": [], "labels": 0}
    stages = [empty, empty | {"labels": 600}, finished]
    assert all(stage in [left for _, (left, _) in killed] for stage in stages)
    for step, (code, (left, recovered)) in enumerate(killed):
        assert code == -signal.SIGKILL
        assert left in stages or (step == 0 and "there is no model store" in left)
        assert recovered == finished
