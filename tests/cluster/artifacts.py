"""Kafka's jars, fetched once by Maven and kept in the user's cache folder."""

import contextlib
import functools
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
OLDEST_JAVA = 17


class KafkaUnavailable(Exception):
    """This machine cannot run Kafka. The message says what it lacks."""


@functools.cache
def java():
    program = shutil.which("java")
    if program is None:
        raise KafkaUnavailable(f"Kafka needs Java {OLDEST_JAVA} or later, and there is no java")
    said = subprocess.run([program, "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(\d+)', said)
    if version is None or int(version[1]) < OLDEST_JAVA:
        raise KafkaUnavailable(f"Kafka needs Java {OLDEST_JAVA} or later, and {program} is not")
    return program


@functools.cache
def jars():
    """The folder of Kafka's jars. Its name follows the list, so a new version is fetched anew."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stream-sentiment"
    folder = cache / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    if not folder.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            fetched = Path(scratch) / "jars"
            _fetch(fetched)
            # The folder appears whole or not at all; another process may have been first.
            with contextlib.suppress(OSError):
                fetched.rename(folder)
    return folder


def _fetch(folder):
    maven = shutil.which("mvn")
    if maven is None:
        raise KafkaUnavailable("Kafka is fetched with Maven, and there is no mvn")
    pom = shutil.copy(POM, folder.parent)
    command = [maven, "--batch-mode", "--quiet", "--file", pom, COPY_JARS]
    command += ["-DincludeScope=runtime", f"-DoutputDirectory={folder}"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        complaint = (done.stdout + done.stderr).strip().partition("\n")[0]
        raise KafkaUnavailable(f"Maven could not fetch Kafka: {complaint}")
