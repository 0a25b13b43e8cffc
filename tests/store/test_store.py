"""Each test that takes `url` runs on a folder and on a real S3-compatible server."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from prometheus_client import CollectorRegistry

from stream_sentiment.errors import ModelError
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.follow import Follower
from stream_sentiment.model.store import INDEXES_KEPT, Store
from stream_sentiment.model.store_index import (
    BUNDLED,
    CANDIDATES_KEPT,
    FORMAT,
    ROLLBACK_DEPTH,
    Index,
    Version,
)
from stream_sentiment.model.store_series import Series
from stream_sentiment.service.metrics import TrainerMetrics
from stream_sentiment.trainer.job import Trainer, TrainerSettings
from stream_sentiment.trainer.sources import Sources
from tests.clients import wait_until
from tests.trainer import world


def model(number):
    return replace(world.base(), bias=world.base().bias + number)


def promoted(store, number):
    store.add(model(number))
    return store.promote(model(number).name).promoted


def candidate(store, number):
    version = store.write(model(number), "trainer")
    store.change(lambda index: index.adding(version))
    return version.name


def overwrite(store, name, data):
    store.files.remove(name)
    assert store.files.create(name, data)


def test_a_missing_store_is_an_error_and_an_empty_one_serves_the_bundled_model(url):
    for opener in (Store.open, Follower):
        with pytest.raises(ModelError, match="there is no model store at"):
            opener(url)
    assert Store.create(url).promoted() is resolve("lr")
    assert Follower(url).current is resolve("lr")


def test_rollbacks_retrace_the_promotions(url):
    store = Store.create(url)
    first, second = promoted(store, 1), promoted(store, 2)
    assert Store.create(url).promoted().name == second
    assert resolve(first, url).name == first
    assert [store.rollback().promoted, store.rollback().promoted] == [first, BUNDLED]
    with pytest.raises(ModelError, match="no earlier model"):
        store.rollback()
    assert store.index().rolled_back == (second, first)
    assert store.promote(second).rolled_back == (first,)


def test_a_damaged_version_cannot_be_promoted_until_it_is_added_again(url):
    store = Store.create(url)
    first, second = promoted(store, 1), promoted(store, 2)
    file = store.index().version(first).file
    overwrite(store, file, store.files.read(file)[:-10])
    for move in (store.rollback, lambda: store.promote(first)):
        with pytest.raises(ModelError, match="damaged or incomplete"):
            move()
    assert store.index().promoted == second
    store.add(model(1))
    assert store.rollback().promoted == first
    assert len(store.files.names("models")) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [(b'{"format": 2, "promoted": {}}', "has format 2.*upgrade"), (b'{"form', "is damaged")],
)
def test_an_index_that_cannot_be_read_is_never_written_over(url, content, message):
    store = Store.create(url)
    store.files.create("index/0000000002.json", content)
    with pytest.raises(ModelError, match=message):
        Store.create(url)
    assert store.revision() == 2


def test_pruning_keeps_what_a_rollback_needs(url):
    store = Store.create(url)
    first = candidate(store, 0)
    store.change(lambda index: index.promoting(first, "trainer", ""))
    second = promoted(store, 1)
    old, young = (f"models/lr-0.{int(time.time()) - age}-0123abcd.npz" for age in (90_000, 60))
    for stray in (old, young, "models/notes.txt"):
        store.files.create(stray, b"no index names this")
    names = [candidate(store, number) for number in range(2, CANDIDATES_KEPT + 5)]

    versions = store.index().versions
    assert [version.name for version in versions] == [first, second, *names[-CANDIDATES_KEPT:]]
    files = {f"models/{name}" for name in store.files.names("models")}
    assert files == {young, "models/notes.txt", *(version.file for version in versions)}
    assert len(store.files.names("index")) == INDEXES_KEPT
    assert store.rollback().promoted == first


def test_writers_at_once_lose_none_of_each_other_s_changes(url):
    def write(writer):
        store = Store.create(url)
        return [promoted(store, 10 * writer + number) for number in range(4)]

    with ThreadPoolExecutor(4) as pool:
        names = sorted(name for part in pool.map(write, range(4)) for name in part)
    store = Store.open(url)
    index = store.index()
    for action in ("added", "promoted"):
        assert sorted(event.version for event in index.history if event.action == action) == names
    assert sorted(store.load(version.name).name for version in index.versions) == names


def test_two_trainers_at_once_record_one_verdict(url, tmp_path, monkeypatch):
    store, both, write = Store.create(url), threading.Barrier(2, timeout=60), Store.write
    first = promoted(store, 0)
    sources = Sources(files=(world.write(tmp_path / "labels.jsonl", world.posts(600, seed=1)),))

    def write_together(*arguments, **lineage):
        both.wait()
        return write(*arguments, **lineage)

    def refresh(_):
        return Trainer(TrainerSettings(url, sources), TrainerMetrics(CollectorRegistry())).refresh()

    monkeypatch.setattr(Store, "write", write_together)
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(refresh, range(2))) == ["promoted", "unchanged"]
    index = store.index()
    assert [version.name for version in index.versions] == [first, store.promoted().name]
    assert [event.action for event in index.history if event.by == "trainer"] == ["promoted"]
    assert len(store.files.names("models")) == 2


def test_a_race_is_lost_quietly_even_if_the_winner_s_file_has_gone_again(url, monkeypatch):
    files = Store(url).files
    assert files.create("notes/1.txt", b"first")
    monkeypatch.setattr(files, "read", lambda name: None)
    assert not files.create("notes/1.txt", b"second")


def test_a_writer_that_slept_through_many_changes_still_loses(url):
    series = Series(Store(url).files, "notes", "txt", kept=2)
    for number in range(4):
        assert series.append(number, b"in time")
    assert not series.append(3, b"a little late")
    assert not series.append(0, b"very late")
    assert series.read() == (4, b"in time")


def test_a_follower_keeps_its_model_through_every_fault(url):
    store = Store.create(url)
    first = promoted(store, 1)
    follower = Follower(url, poll_seconds=0)

    def state():
        follower.poll()
        return follower.current.name, follower.healthy, follower.reloads, follower.failures

    candidate(store, 5)
    assert state() == (first, True, 0, 0)
    second = promoted(store, 2)
    store.files.remove(store.index().version(second).file)
    assert state() == (first, False, 0, 1)
    store.add(model(2))
    assert state() == (second, True, 1, 1)

    indexes = {name: store.files.read(f"index/{name}") for name in store.files.names("index")}
    for name in indexes:
        store.files.remove(f"index/{name}")
    assert state() == (second, False, 1, 2)
    for name, content in indexes.items():
        store.files.create(f"index/{name}", content)
    store.rollback()
    assert state() == (first, True, 2, 2)


def test_a_follower_swaps_by_itself_and_reads_no_file_when_idle(url, monkeypatch):
    store = Store.create(url)
    promoted(store, 1)
    with Follower(url, poll_seconds=0.02) as follower:
        second = promoted(store, 2)
        wait_until(lambda: follower.current.name == second, 10)
    monkeypatch.setattr(type(store.files), "read", None)
    follower.poll()
    assert follower.healthy


def test_a_password_in_the_url_is_not_shown():
    with pytest.raises(ModelError) as raised:
        Store("nosuch://anna:hunter2@127.0.0.1/models?token=hunter2")
    assert "nosuch://***@127.0.0.1/models?***" in str(raised.value)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("seed", range(10))
def test_whatever_happens_the_index_names_only_versions_that_it_has(seed):
    chance, index = random.Random(seed), Index(FORMAT)
    for step in range(400):
        names = [version.name for version in index.versions]
        move = chance.random()
        if move < 0.6 or not names:
            base = chance.choice([v.name for v in index.versions if not v.base] or [None])
            by, base = ("user", None) if move < 0.03 else ("trainer", base)
            index = index.adding(Version(f"v{step}", "", "", 0, by, base))
            index = index.promoting(f"v{step}", "trainer", "") if move > 0.3 else index
        elif move < 0.75:
            index = index.promoting(chance.choice([*names, BUNDLED]), "user", "")
        elif index.earlier:
            index = index.rolling_back("")
        index = index.pruned()
        kept = {BUNDLED, None, *(version.name for version in index.versions)}
        assert {index.promoted, index.approved, *index.earlier, *index.to_beat} <= kept
        assert {version.base for version in index.versions} <= kept
        assert index.promoted not in index.rolled_back
        made = [version for version in index.versions if version.by == "trainer"]
        assert len(made) <= CANDIDATES_KEPT + 2 * ROLLBACK_DEPTH + 3
