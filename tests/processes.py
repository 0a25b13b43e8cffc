"""The product's long-running commands as real processes, watched from outside."""

import os
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.clients import wait_until
from tests.cluster import free_port

ROOT = Path(__file__).parents[1]
# Long enough for a first run, which compiles the kernels.
START_SECONDS = 180
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Service:
    """`stream-sentiment ARGUMENTS` with a metrics port of its own. Leaving `with` kills it."""

    def __init__(self, *arguments, env=None, module="stream_sentiment"):
        self.address = f"127.0.0.1:{free_port()}"
        self._folder = tempfile.TemporaryDirectory(prefix="service-")
        self._log = Path(self._folder.name) / "log"
        command = [sys.executable, "-m", module, *map(str, arguments)]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("STREAM_SENTIMENT_")}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, "--metrics-address", self.address],
                cwd=ROOT,
                env=inherited | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def log(self):
        """All that it has written to standard output and standard error."""
        return self._log.read_text(errors="replace")

    @property
    def running(self):
        return self.process.poll() is None

    def get(self, path):
        """The status and body of one of its pages; (None, "") if it does not answer."""
        try:
            with _direct.open(f"http://{self.address}{path}", timeout=10) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read().decode()
        except OSError:
            return None, ""

    def wait_until(self, condition, seconds=60, what="the condition"):
        """Waits for `condition()`, and fails with the log if the process ends or time runs out."""
        try:
            wait_until(lambda: not self.running or condition(), seconds, what)
        except TimeoutError as late:
            raise TimeoutError(f"{late}:\n{self.log}") from None
        if not self.running:
            raise RuntimeError(f"exit {self.process.returncode} before {what}:\n{self.log}")
        return self

    def wait_ready(self, seconds=START_SECONDS):
        return self.wait_until(lambda: self.get("/readyz")[0] == 200, seconds, "readiness")

    def metric(self, name, **labels):
        """The sum of the samples `stream_sentiment_NAME` that have these labels."""
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
            if sample.name == f"stream_sentiment_{name}" and labels.items() <= sample.labels.items()
        )

    def wait(self, seconds=60):
        """Waits for it to end by itself, and returns its exit code."""
        try:
            return self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"still running after {seconds} s:\n{self.log}") from None

    def stop(self, seconds=60):
        """Sends SIGTERM, and returns the exit code."""
        self.process.terminate()
        return self.wait(seconds)

    def kill(self):
        self.process.kill()
        self.process.wait()


def worker(bootstrap, input_topic, output_topic, *arguments, **how):
    """Starts a worker; `how` is as for `Service`."""
    topics = ["--input-topic", input_topic, "--output-topic", output_topic]
    return Service("worker", "--bootstrap-servers", bootstrap, *topics, *arguments, **how)
