"""The trainer and `models`, as commands, on files."""

import json
import logging
import threading

import numpy as np
import pytest
from click.testing import CliRunner
from prometheus_client import CollectorRegistry

from stream_sentiment.cli.main import cli
from stream_sentiment.errors import InputError
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.file import save
from stream_sentiment.model.store import Store
from stream_sentiment.service.health import Service
from stream_sentiment.service.metrics import TrainerMetrics
from stream_sentiment.trainer import refresh
from stream_sentiment.trainer.job import Trainer, TrainerSettings
from stream_sentiment.trainer.sources import Sources
from tests.clients import wait_until
from tests.trainer import world

DATA = world.posts(600, seed=1)


@pytest.fixture(autouse=True)
def _logs_as_they_were(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])


@pytest.fixture
def run(store):
    def invoke(*arguments, code=0):
        result = CliRunner().invoke(cli, [*map(str, arguments), "--store", store.location])
        assert result.exit_code == code, result.output
        return result.output

    return invoke


@pytest.fixture
def once(run, tmp_path):
    def invoke(data, *arguments, sample="random"):
        file = world.write(tmp_path / "labels.jsonl", data, sample)
        return run("trainer", file, "--once", "--files-only", *arguments)

    return invoke


def test_promotion_idleness_and_rollback(store, run, once):
    assert "promoted lr-" in once(DATA)
    first = store.promoted()
    assert world.accuracy(first, world.posts(500, seed=2)) > 0.9
    revision = store.revision()
    assert "nothing new" in once(DATA.take(np.arange(600)[::-1]))
    assert store.revision() == revision

    assert f"Rolled back {first.name}" in run("models", "rollback", "--reason", "complaints")
    assert "nothing new" in once(DATA)
    assert "this very model was rolled back" in once(DATA, "--min-held-out", 51)
    assert "which was rolled back" in once(DATA.take(np.arange(595)))
    assert store.promoted().name == world.base().name

    run("models", "promote", first.name)
    assert store.promoted().name == first.name


def test_candidates_start_from_the_base_so_withdrawn_labels_leave_no_trace(store, once):
    once(DATA)
    first = store.index().promoted
    once(world.posts(700, seed=2))
    assert store.index().versions[-1].base == world.base().name
    assert "it is the promoted model already" in once(DATA)
    assert store.index().history[-1].version == first


def test_corrections_wait_for_a_user(store, run, once):
    log = once(DATA, sample="correction")
    candidate = store.index().versions[-1].name
    assert "about 200 more randomly picked posts" in log
    assert f"models promote {candidate}" in log
    assert store.promoted().name == world.base().name
    assert store.index().candidate_waits()
    run("models", "promote", candidate)
    assert not store.index().candidate_waits()


def test_unmarked_labels_in_a_file_are_random_unless_an_option_says_otherwise(once):
    assert "waits" in once(DATA, "--file-sample", "correction", sample=None)
    assert "promoted lr-" in once(DATA, sample=None)


def test_any_single_label_makes_a_candidate(once):
    for row in range(8):
        assert "is stored and waits" in once(DATA.take(np.array([row])))


def test_a_new_store_starts_from_the_bundled_model(tmp_path):
    file, url = world.write(tmp_path / "labels.jsonl", DATA), str(tmp_path / "new")
    result = CliRunner().invoke(cli, ["trainer", file, "--once", "--files-only", "--store", url])
    assert result.exit_code == 0, result.output
    assert [version.base for version in Store(url).index().versions] == [resolve("lr").name]


def test_a_base_from_a_file_is_stored_for_later_refreshes(store, once, tmp_path):
    save(world.base("nb"), tmp_path / "nb.npz")
    assert "promoted nb-" in once(DATA, "--base", tmp_path / "nb.npz")
    once(world.posts(600, seed=2))
    assert store.index().versions[-1].base == world.base("nb").name


def test_a_verdict_is_not_applied_to_a_store_that_changed_meanwhile(store, once, monkeypatch):
    judge, rivals_met = refresh.judge, []

    def judge_while_a_user_promotes(candidate, rivals, *rest):
        rivals_met.append(rivals.promoted.name)
        if len(rivals_met) == 1:
            store.add(world.base("nb"))
            store.promote(world.base("nb").name)
        return judge(candidate, rivals, *rest)

    monkeypatch.setattr(refresh, "judge", judge_while_a_user_promotes)
    once(DATA)
    assert rivals_met == [world.base().name, world.base("nb").name]
    assert len(store.files.names("models")) == len(store.index().versions) == 3


def test_list_show_and_history(store, run, once):
    once(DATA)
    name = store.index().promoted
    run("models", "rollback", "--reason", "too \x1b[31mred")
    rows = [row.split() for row in run("models", "list").splitlines()]
    assert rows[1][:3] == ["*", world.base().name, "promoted"]
    assert rows[2][:3] == [name, "rolled", "back"]

    shown = run("models", "show", name)
    assert world.base().name in shown and "held-out labels" in shown
    assert r"too \x1b[31mred" in shown
    described = json.loads(run("models", "show", name, "--json"))
    assert described["figures"]["candidate"]["accuracy"] > 0.9
    assert sum(described["labels"].values()) + described["figures"]["held_out"] == 600
    assert json.loads(run("models", "list", "--json"))["promoted"] == world.base().name
    actions = [event["action"] for event in json.loads(run("models", "history", "--json"))]
    assert actions == ["added", "promoted", "promoted", "rolled back"]


def test_add_makes_a_store_and_nothing_else_does(tmp_path):
    def models(*arguments):
        return CliRunner().invoke(cli, ["models", *arguments, "--store", str(tmp_path / "new")])

    save(world.base(), tmp_path / "mine.npz")
    for arguments in (["list"], ["show"], ["rollback"], ["promote", "x"], ["add", "missing.npz"]):
        assert models(*arguments).exit_code == 4
    assert not (tmp_path / "new").exists()
    assert models("add", str(tmp_path / "mine.npz")).output == f"{world.base().name}\n"
    assert "workers serve the bundled model" in models("list").output
    assert "no earlier model" in models("rollback").output
    assert "has no version" in models("promote", "../index/0000000001.json").output


def test_a_model_adapted_by_hand_is_listed_with_its_base_and_not_judged_on_its_own_labels(
    store, run, once, tmp_path
):
    file, output = world.write(tmp_path / "mine.jsonl", DATA), tmp_path / "mine.npz"
    run("train", file, "--base", world.base().name, "--output", output)
    name = run("models", "add", output, "--promote").strip()
    row = run("models", "list").splitlines()[-1].split()
    assert (row[1], row[-3:-1]) == (name, [world.base().name, "600"])
    assert "0 are held out" in once(DATA)


def test_the_daemon_outlives_a_bad_file_and_picks_up_a_good_one(store, tmp_path):
    file, registry, service = tmp_path / "labels.jsonl", CollectorRegistry(), Service(60)
    settings = TrainerSettings(store.location, Sources(files=(str(file),)), interval=0.02)
    trainer = Trainer(settings, TrainerMetrics(registry))

    def metric(name, **labels):
        return registry.get_sample_value(f"stream_sentiment_trainer_{name}", labels)

    def put(lines):
        (draft := tmp_path / "draft").write_bytes(b"\n".join(lines))
        draft.replace(file)

    with pytest.raises(InputError):
        trainer.run(service)
    put([*world.records(DATA)[:20], b"{", *world.records(DATA, "guess")[:2]])
    thread = threading.Thread(target=trainer.run, args=[service])
    thread.start()
    try:
        wait_until(lambda: metric("refreshes_total", outcome="unchanged"))
        assert service.ready and metric("candidate_waiting") == 1
        assert metric("broken_labels_total", reason="file_row") == 3
        put([])
        wait_until(lambda: metric("refreshes_total", outcome="failed") and not service.ready)
        put(world.records(DATA))
        wait_until(lambda: metric("refreshes_total", outcome="promoted") and service.ready)
    finally:
        service.stopping.set()
        thread.join()
    assert metric("labels", sample="random") == 600
    assert metric("candidate_waiting") == 0
    assert metric("held_out_accuracy_ratio", model="candidate") > 0.9
