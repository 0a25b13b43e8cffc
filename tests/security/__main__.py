"""`python -m tests.security`: how soon a refused worker says why. Exits with 1 past 30 s."""

import functools
import tempfile
import time
from pathlib import Path

import click

from tests.clients import create_topic
from tests.processes import worker
from tests.security import client_files as files
from tests.security import workers
from tests.security.rights import LEAST
from tests.security.secured import secured_broker

SECONDS = 30


@click.command()
def main():
    """Times each refusal from the start of the process, which has no compiled code yet."""
    with tempfile.TemporaryDirectory() as folder:
        times = list(_refusals(Path(folder)))
    if max(times) > SECONDS:
        raise click.ClickException(f"a refusal took over {SECONDS} s")
    click.echo("passed")


def _refusals(folder):
    def first_start():
        return {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}

    with secured_broker(folder) as secured:
        starts = [
            functools.partial(workers.worker_with, secured, files.PLAIN_JAVA, option)
            for option in (workers.WRONG_PASSWORD, workers.UNKNOWN_CA)
        ]
        for lacking in LEAST["worker"]:
            rights = [right for right in LEAST["worker"] if right != lacking]
            starts.append(functools.partial(workers.limited_worker, secured, rights))
        for start in starts:
            with start(env=first_start()) as (service, _):
                yield _timed(service)
    with workers.cluster_without_transactions() as cluster:
        source = create_topic(cluster.bootstrap)
        with worker(cluster.bootstrap, source, "results", env=first_start()) as service:
            yield _timed(service)


def _timed(service):
    began = time.monotonic()
    words = workers.last_words(service)
    seconds = time.monotonic() - began
    click.echo(f"{seconds:5.1f} s  {words}")
    return seconds


if __name__ == "__main__":
    main()
