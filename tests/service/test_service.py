import socket

import numpy as np
from prometheus_client import CollectorRegistry, Histogram, generate_latest

from stream_sentiment.service.health import Service
from stream_sentiment.service.histograms import BatchHistogram


def test_health_follows_the_loop():
    now = [0.0]
    service = Service(patience=10, clock=lambda: now[0])
    assert (service.healthy, service.ready) == (True, False)
    service.set_ready(True)
    assert service.ready
    now[0] = 11
    assert (service.healthy, service.ready) == (False, False)
    service.beat()
    assert (service.healthy, service.ready) == (True, True)
    service.stopping.set()
    assert (service.healthy, service.ready) == (True, False)


def test_systemd_hears_of_readiness_once_and_of_beats_each_second(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOTIFY_SOCKET", "notify")
    now = [0.0]
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("notify")
        service = Service(patience=10, clock=lambda: now[0])
        for now[0] in (0.2, 1.1, 1.2, 2.5):
            service.set_ready(True)
            service.beat()
        systemd.sendto(b"end", "notify")
        heard = list(iter(lambda: systemd.recv(100), b"end"))

    assert heard == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]


def test_a_batch_histogram_counts_as_the_librarys_does():
    bounds, values = [0.5, 1, 4], np.random.default_rng(0).integers(0, 12, 500) / 2
    ours, theirs = CollectorRegistry(), CollectorRegistry()
    batches = BatchHistogram("age", "Age.", bounds, ours)
    singles = Histogram("age", "Age.", buckets=bounds, registry=theirs)
    for batch in np.split(values, [0, 1, 100]):
        batches.observe(batch)
    for value in values.tolist():
        singles.observe(value)

    assert generate_latest(theirs).startswith(generate_latest(ours))
