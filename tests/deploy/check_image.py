"""The image's steps without Docker. It installs and compiles everything: `make test-image`."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.deploy.running import DEPLOY, INHERITED, Local, send_labels
from tests.processes import ROOT

DOCKERFILE = (DEPLOY / "image/Dockerfile").read_text()
PREFIX = "/opt/stream-sentiment"
UID = int(re.search(r"^USER (\d+)", DOCKERFILE, re.M)[1])
# Root may write anywhere, so it would prove nothing about a read-only image.
UNPRIVILEGED = {"user": UID, "group": UID, "extra_groups": []} if os.geteuid() == 0 else {}


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)


def copy_build_context(target):
    target.mkdir()
    for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M):
        if (ROOT / name).is_dir():
            skipped = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / name, target / name, ignore=skipped)
        else:
            shutil.copy(ROOT / name, target / name)


def kernels(cache):
    return {path.relative_to(cache) for path in cache.rglob("*.nbc")}


@pytest.mark.timeout(1800)
def test_the_image_runs_read_only_and_compiles_nothing(folder, kafka, topics):
    prefix, cache = folder / "prefix", folder / "tmp"
    environment = dict(re.findall(r"^ENV (\w+)=(.*)", DOCKERFILE, re.M))
    path = environment["PATH"].replace(PREFIX, str(prefix)).replace("$PATH", os.defpath)
    environment |= {"PATH": path, "NUMBA_CACHE_DIR": str(cache), "HOME": "/nonexistent"}

    copy_build_context(folder / "src")
    step = re.search(r"^RUN --mount=\S+ (.*)", DOCKERFILE, re.M)[1]
    step = step.replace("/src", str(folder / "src")).replace(PREFIX, str(prefix))
    step = step.replace("$EXTRAS", re.search(r"^ARG EXTRAS=(.*)", DOCKERFILE, re.M)[1])
    subprocess.check_call(
        shlex.split(step), env=INHERITED | environment, cwd=folder, **UNPRIVILEGED
    )
    shutil.rmtree(folder / "src")
    # Image layers round the times of files.
    for source in prefix.glob("lib/*/site-packages/stream_sentiment/**/*.py"):
        os.utime(source, (0, int(source.stat().st_mtime)))
    subprocess.check_call(["chmod", "-R", "a-w", prefix])

    entrypoint = re.search(r'^ENTRYPOINT \["(.*)"\]', DOCKERFILE, re.M)[1]
    environment |= topics.variables | {
        "STREAM_SENTIMENT_BOOTSTRAP_SERVERS": kafka,
        "STREAM_SENTIMENT_STORE": str(folder / "models"),
        "STREAM_SENTIMENT_METRICS_ADDRESS": "0.0.0.0:9108",
        "STREAM_SENTIMENT_TRACK": "day=day",
        "STREAM_SENTIMENT_INTERVAL": "1",
    }

    def container(*command):
        return Local([entrypoint, *command], environment, {PREFIX: prefix}, folder, **UNPRIVILEGED)

    try:
        with (
            container("trainer").wait_ready(),
            container("worker").wait_ready() as worker,
            container("feed", "demo"),
        ):
            send_labels(kafka, topics.labels)
            worker.wait_until(lambda: worker.metric("model_reloads_total"), 120, "a swap")
            worker.wait_until(lambda: worker.metric("posts_total", tag="") > 500, 60, "posts")
            assert worker.stop() == 0
        assert kernels(cache) == kernels(prefix / "kernels") != set()
        assert all(b"generic" in index.read_bytes() for index in cache.rglob("*.nbi"))
    finally:
        subprocess.check_call(["chmod", "-R", "u+w", prefix])
