"""A real S3-compatible server on loopback."""

import contextlib
import json
import os
import shutil
import subprocess
from unittest import mock

import s3fs

from tests.clients import wait_until
from tests.cluster.ports import free_port, is_free
from tests.needs import missing

BUCKET = "models"
KEY, SECRET = "test-key", "test-secret"


@contextlib.contextmanager
def seaweed(folder):
    """Yields the environment that points a client at the server, and at nothing else."""
    weed = shutil.which("weed")
    if weed is None:
        missing("needs SeaweedFS's `weed` on PATH (conda-forge: seaweedfs)")
    identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity | {"actions": ["Admin"]}]}))
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    settings = ports | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.raftHashicorp": "true",
        "master.electionTimeout": "200ms",
        "master.heartbeatInterval": "100ms",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 32,
        "filer.localSocket": folder / "filer.sock",
        "s3": "true",
        "s3.config": folder / "s3.json",
        "s3.ip.bind": "127.0.0.1",
        "s3.localSocket": folder / "s3.sock",
        "s3.port.iceberg": 0,
    }
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    environment = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    command = [weed, "server", *(f"-{name}={value}" for name, value in settings.items())]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        wait_until(lambda: server.poll() is not None or not is_free(ports["s3.port"]), what="S3")
        assert server.poll() is None, (folder / "log").read_text()
        with mock.patch.dict(os.environ, environment):
            client = s3fs.S3FileSystem(skip_instance_cache=True)
            client.mkdir(BUCKET)
            client.pipe_file(f"{BUCKET}/ready", b"the first write waits for a volume")
        yield environment
    finally:
        server.kill()
        server.wait()
