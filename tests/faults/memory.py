"""A worker's memory under a backlog, and over time. These read Linux's /proc."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.faults.deployment import Deployment


@dataclass(frozen=True)
class Sample:
    megabytes: float
    threads: int
    files: int


def peak_megabytes(service):
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6


def peak_under_backlog(bootstrap, records):
    """Of a new worker that has worked off this many waiting records."""
    with Deployment(bootstrap, bootstrap) as deployment:
        deployment.feed.send(records)
        deployment.feed.finish()
        worker = deployment.add_worker()
        deployment.catch_up()
        worker.wait_until(lambda: worker.metric("records_total") == records)
        return peak_megabytes(worker)


def soak(bootstrap, seconds, rate, swap_seconds):
    """Returns a sample of the worker from after each model swap, and the checker's verdict."""
    with Deployment(bootstrap, bootstrap) as deployment:
        worker = deployment.add_worker().wait_ready()
        process, samples = psutil.Process(worker.process.pid), []
        deployment.feed.flow(rate)
        began = time.monotonic()
        while time.monotonic() - began < seconds:
            deployment.swap_model()
            worker.wait_until(lambda: worker.metric("model_reloads_total") > len(samples))
            time.sleep(max(began + (len(samples) + 1) * swap_seconds - time.monotonic(), 0))
            megabytes = process.memory_info().rss / 1e6
            samples.append(Sample(megabytes, process.num_threads(), process.num_fds()))
        return samples, deployment.verdict()
