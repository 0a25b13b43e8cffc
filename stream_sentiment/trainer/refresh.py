"""One refresh: divide the labels, adapt, judge, record."""

import hashlib
import logging
from collections import Counter
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from stream_sentiment.model import catalog
from stream_sentiment.model.store import Store
from stream_sentiment.model.store_index import Index, Version
from stream_sentiment.model.table import Model
from stream_sentiment.trainer.sources import Labels
from stream_sentiment.training.adapt import adapt
from stream_sentiment.training.gate import GateSettings, Rivals, Verdict, judge
from stream_sentiment.training.holdout import divide, fingerprints
from stream_sentiment.training.samples import RANDOM

log = logging.getLogger(__name__)


class _Overtaken(Exception):
    """The store changed in a way that makes the verdict stale."""


def refresh(
    store: Store, labels: Labels, base_name: str | None, settings: GateSettings
) -> Verdict | None:
    """None if there was nothing new."""
    while labels.samples:
        index = store.index()
        base = _base(store, index, base_name)
        digest = hashlib.sha256(f"{labels.digest} {base.name} {settings}".encode()).hexdigest()
        if digest == index.trained_on:
            break
        try:
            return _train(store, index, base, labels, settings, digest)
        except _Overtaken:
            log.info("the store changed during this refresh; starting it again")
    return None


def _base(store: Store, index: Index, name: str | None) -> Model:
    """Candidates start from a model that no trainer made, so a withdrawn label leaves no trace."""
    promoted = index.find(index.promoted)
    if name is None and promoted is not None and promoted.by == "trainer" and promoted.base:
        # A base that is not in the store is a bundled one, perhaps of an earlier release.
        name = promoted.base if index.find(promoted.base) else promoted.base.rpartition("-")[0]
    if name is None or index.find(name):
        return store.load(name or index.promoted, index)
    return catalog.resolve(name)


def _train(
    store: Store, index: Index, base: Model, labels: Labels, settings: GateSettings, digest: str
) -> Verdict:
    names = dict.fromkeys((index.promoted, index.approved, *index.to_beat))
    models = {name: store.load(name, index) for name in names}
    rivals = Rivals(
        models[index.promoted], models[index.approved], [models[name] for name in index.to_beat]
    )
    prints, samples = fingerprints(labels.data.texts), np.array(labels.samples)
    training, held_out = divide(
        prints, samples == RANDOM, [base, rivals.promoted, *rivals.rolled_back]
    )
    if not len(training):
        # All of a handful of labels fell to the held-out part. They are too few to judge by.
        training, held_out = held_out, training
    picked = samples[training].tolist()
    candidate = adapt(base, labels.data.take(training), picked, prints[training])

    verdict = judge(candidate, rivals, labels.data.take(held_out), settings)
    if candidate.name in index.rolled_back:
        verdict = replace(verdict, outcome="refused", reason="this very model was rolled back")
    elif candidate.name == index.promoted:
        verdict = replace(verdict, outcome="refused", reason="it is the promoted model already")

    lineage = {"base": base.name, "labels": dict(Counter(picked)), "figures": verdict.figures}
    versions = [store.write(candidate, "trainer", **lineage)]
    bundled = (catalog.resolve(name).name for name in catalog.BUNDLED)
    if index.find(base.name) is None and base.name not in bundled:
        versions.insert(0, store.write(base, "user"))
    try:
        store.change(partial(_record, index, versions, verdict, digest))
    except _Overtaken:
        for version in versions:
            store.files.remove(version.file)
        raise
    _announce(candidate.name, verdict, labels, store.location)
    return verdict


def _record(
    judged: Index, versions: list[Version], verdict: Verdict, digest: str, index: Index
) -> Index:
    """The candidate, its verdict and the pointer change together, or not at all."""
    if _grounds(index) != _grounds(judged):
        raise _Overtaken
    for version in versions:
        index = index.adding(version)
    index, name = msgspec.structs.replace(index, trained_on=digest), versions[-1].name
    if verdict.outcome == "promoted":
        return index.promoting(name, "trainer", verdict.reason)
    return index.noting(verdict.outcome, name, "trainer", verdict.reason)


def _grounds(index: Index) -> tuple[object, ...]:
    return index.promoted, index.approved, index.rolled_back, index.to_beat, index.trained_on


def _announce(name: str, verdict: Verdict, labels: Labels, location: str) -> None:
    if verdict.outcome != "waiting":
        log.info("%s %s: %s", verdict.outcome, name, verdict.reason)
        return
    log.warning("%s is stored and waits: %s", name, verdict.reason)
    if labels.unmarked_corrections and not verdict.figures:
        log.warning(
            "labels on the topic without a `sample` count as corrections (%d here); if their "
            "posts were picked at random, pass --topic-sample random",
            labels.unmarked_corrections,
        )
    log.warning("to serve it: stream-sentiment models promote %s --store %s", name, location)
