"""Runs a deployment file's own command and environment as a process on this machine."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from stream_sentiment.demo.posts import Crowd
from tests.clients import produce
from tests.cluster import free_port
from tests.needs import missing
from tests.processes import ROOT, Service

DEPLOY = ROOT / "deploy"
BIN = Path(sys.executable).parent
INHERITED = {k: v for k, v in os.environ.items() if not k.startswith("STREAM_SENTIMENT_")}


def tool(name):
    return shutil.which(name) or missing(f"needs {name} on PATH: see docs/deploying.md")


def run(name, *arguments, **how):
    """A tool's output, once it has succeeded."""
    command = [tool(name), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=INHERITED, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def compose_services():
    file = ROOT / "docker-compose.yml"
    arguments = ["--env-file", os.devnull, "--profile", "bluesky", "config", "--format", "json"]
    return json.loads(run("docker-compose", "--file", file, *arguments))["services"]


def send_labels(kafka, topic):
    crowd = Crowd(seed=1)
    produce(kafka, topic, [crowd.label(second)[1] for second in range(600)])


class Local(Service):
    """A container or unit. `places` maps its addresses and folders to those of this machine.

    Its metrics port becomes a free one on loopback.
    """

    def __init__(self, command, environment, places, folder, **how):
        self.address = f"127.0.0.1:{free_port()}"
        self._places = dict(places)
        listening = re.search(r"[\d.]+:(91\d\d)\b", " ".join([*command, *environment.values()]))
        if listening:
            self.host, self.port = listening[0].split(":")
            self._places |= dict.fromkeys([listening[0], f"127.0.0.1:{self.port}"], self.address)
        self._log = folder / f"{self.address}.log"
        self._how = how | {
            "env": INHERITED
            | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
            | {name: self._here(value) for name, value in environment.items()},
            "cwd": folder,
        }
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                list(map(self._here, command)), stdout=log, stderr=log, **self._how
            )

    def execute(self, command):
        """Runs another command in the same surroundings, and returns its exit code."""
        return subprocess.call(list(map(self._here, command)), timeout=60, **self._how)

    def _here(self, text):
        if not self._places:
            return text
        pattern = "|".join(map(re.escape, self._places))
        return re.sub(pattern, lambda match: str(self._places[match[0]]), text)
