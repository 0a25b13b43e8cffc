"""A cluster whose brokers can be stopped, killed and started again."""

import base64
import shutil
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

from tests.cluster.artifacts import jars, java
from tests.cluster.ports import free_port

HERE = Path(__file__).parent
READY = "Kafka Server started"
START_SECONDS = 180
# Kafka's defaults suit a server that runs for months. These make it small and quick to start,
# and leave alone what clients can observe, such as the scan for expired transactions.
SMALL = {
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
    "group.initial.rebalance.delay.ms": 0,
    "log.cleaner.dedupe.buffer.size": 4 << 20,
    "log.index.size.max.bytes": 1 << 20,
    "num.network.threads": 2,
    "num.io.threads": 4,
    "background.threads": 2,
}


class Cluster:
    """Brokers numbered from 0, each also a controller. Use it as a context manager.

    `properties` are added to every broker's. `listeners` maps further listeners' names to their
    security protocols, and `format_options` go to Kafka's storage tool. With `advertised_ports`,
    one a broker, clients are sent to those ports, where the caller runs a proxy to `ports`.
    `quick_start` trades the JVM's top speed for its start-up time.
    """

    def __init__(
        self,
        brokers=1,
        properties=None,
        *,
        port=None,
        listeners=None,
        advertised_ports=None,
        format_options=(),
        java_options=(),
        heap_mb=512,
        quick_start=True,
    ):
        self.brokers = range(brokers)
        self.protocols = dict.fromkeys(["CLIENT", "INTERNAL", "CONTROLLER"], "PLAINTEXT")
        self.protocols |= listeners or {}
        self._ports = {name: [free_port() for _ in self.brokers] for name in self.protocols}
        self.ports = self._ports["CLIENT"]
        if port is not None:
            self.ports[0] = port
        self._advertised = self._ports | {"CLIENT": advertised_ports or self.ports}
        self._properties = properties or {}
        self._format_options = list(format_options)
        self._java_options = [f"-Xmx{heap_mb}m", "-XX:+UseSerialGC", *java_options]
        if quick_start:
            self._java_options.append("-XX:TieredStopAtLevel=1")
        self._id = base64.urlsafe_b64encode(uuid.uuid4().bytes).rstrip(b"=").decode()
        self._processes = {}

    @property
    def bootstrap(self):
        return self.address("CLIENT")

    def address(self, listener):
        return ",".join(f"127.0.0.1:{port}" for port in self._advertised[listener])

    def __enter__(self):
        self._command = [java(), *self._java_options, "-cp", str(jars() / "*")]
        self.folder = Path(tempfile.mkdtemp(prefix="kafka-"))
        try:
            self.start(*self.brokers)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for broker in list(self._processes):
            self.kill(broker)
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self, *brokers):
        """Starts these brokers on the data they had, and waits until they serve."""
        for broker in brokers:
            self._launch(broker)
        deadline = time.monotonic() + START_SECONDS
        for broker in brokers:
            while READY not in self.log(broker):
                if self._processes[broker].poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"broker {broker} did not start:\n{self.log(broker)}")
                time.sleep(0.05)

    def stop(self, broker=0):
        """A clean shutdown, in which the broker hands over the partitions it leads."""
        self._processes[broker].terminate()
        try:
            self._processes[broker].wait(60)
        finally:
            self.kill(broker)

    def kill(self, broker=0):
        with self._processes.pop(broker) as process:
            process.kill()

    def restart(self, broker=0):
        self.stop(broker)
        self.start(broker)

    def wait(self, broker=0):
        return self._processes[broker].wait()

    def log(self, broker=0):
        """What the broker has logged since it last started."""
        return (self.folder / f"{broker}.log").read_text(errors="replace")

    def _launch(self, broker):
        data = self.folder / f"{broker}.data"
        file = self.folder / f"{broker}.properties"
        settings = SMALL | self._layout(broker) | {"log.dirs": data.as_posix()} | self._properties
        file.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        command = [*self._command, f"-Dlog4j2.configurationFile={HERE / 'log4j2.properties'}"]
        command += [HERE / "Node.java", file, data]
        command += ["format", f"--cluster-id={self._id}", f"--config={file}", *self._format_options]
        with (self.folder / f"{broker}.log").open("w") as log:
            self._processes[broker] = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, process_group=0
            )

    def _layout(self, broker):
        def listeners(ports):
            return ",".join(f"{name}://127.0.0.1:{each[broker]}" for name, each in ports.items())

        copies = min(len(self.brokers), 3)
        voters = enumerate(self._ports["CONTROLLER"])
        return {
            "process.roles": "broker,controller",
            "node.id": broker,
            "controller.quorum.voters": ",".join(f"{n}@127.0.0.1:{port}" for n, port in voters),
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "INTERNAL",
            "listeners": listeners(self._ports),
            "advertised.listeners": listeners(self._advertised),
            "listener.security.protocol.map": ",".join(map(":".join, self.protocols.items())),
            "default.replication.factor": copies,
            "offsets.topic.replication.factor": copies,
            "transaction.state.log.replication.factor": copies,
            "min.insync.replicas": copies // 2 + 1,
            "transaction.state.log.min.isr": copies // 2 + 1,
        }
