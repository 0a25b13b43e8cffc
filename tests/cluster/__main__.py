"""`python -m tests.cluster`: one broker in the foreground, its data removed when it stops."""

import contextlib
import signal

import click

from tests.cluster import Cluster, KafkaUnavailable
from tests.cluster.ports import is_free


@click.command()
@click.option("--port", default=9092, show_default=True, help="The port on 127.0.0.1.")
@click.option("--partitions", default=4, show_default=True, help="Of a topic that names none.")
def main(port, partitions):
    """Runs Apache Kafka on loopback until interrupted. The first run fetches it with Maven."""
    if not is_free(port):
        raise click.ClickException(f"127.0.0.1:{port} is in use; choose another with --port")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.echo("Starting Apache Kafka ...")
    broker = Cluster(1, {"num.partitions": partitions}, port=port, heap_mb=1024, quick_start=False)
    try:
        with contextlib.suppress(KeyboardInterrupt), broker:
            click.echo(f"Kafka is ready on {broker.bootstrap}. Ctrl-C stops it and drops its data.")
            broker.wait()
            raise click.ClickException(f"the broker stopped:\n{broker.log()}")
    except KafkaUnavailable as lack:
        raise click.ClickException(str(lack)) from None


if __name__ == "__main__":
    main()
