"""The faults. Each returns once it is over, and leaves as many workers as it found."""

import functools
import signal
import time

from confluent_kafka import KafkaError, TopicPartition
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
)

from stream_sentiment.errors import BrokerError
from tests.clients import configuration

TRANSACTION_MOMENTS = [
    "before begin",
    "after send",
    "after flush",
    "after send_offsets",
    "during commit",
    "after commit",
]
PLAIN_MOMENTS = ["after send", "after flush", "during commit", "after commit"]
DEFAULT_SIZE_LIMIT = 1_048_588
MOST_PARTITIONS = 12


def kill(deployment, chance, moment):
    # The oldest, so that the next fault need not wait for this one's replacement to start.
    victim = deployment.workers[0]
    deployment.strike(victim, "SIGKILL", moment)
    assert victim.wait() == -signal.SIGKILL
    deployment.add_worker()


def zombie(deployment, chance, moment):
    """Frozen until the others have taken over its partitions and moved on."""
    victim = chance.choice(deployment.workers)
    deployment.strike(victim, "SIGSTOP", moment)
    # Only what arrives from now on is sure to be beyond the zombie's last commit.
    time.sleep(0.5)
    deployment.catch_up()
    victim.process.send_signal(signal.SIGCONT)


def join_and_leave(deployment, chance):
    deployment.add_worker().wait_ready()
    leaving = chance.choice(deployment.workers[:-1])
    deployment.retire(leaving)
    assert leaving.stop(120) == 0, leaving.log


def small_size_limit(deployment, chance):
    """Under the size of a commit's batches, yet large enough for a busy machine to keep up."""
    configure(deployment, "max.message.bytes", int(chance.uniform(4, 8) * deployment.feed.rate))
    time.sleep(1)
    deployment.catch_up()
    configure(deployment, "max.message.bytes", DEFAULT_SIZE_LIMIT)


def output_takes_nothing(deployment, chance):
    """No result fits. That is permanent: each worker must say so and exit."""
    workers = list(deployment.workers)
    configure(deployment, "max.message.bytes", 100)
    for each in workers:
        deployment.retire(each)
        assert each.wait(240) == BrokerError.exit_code, each.log
        assert "max.message.bytes" in each.log.splitlines()[-1]
    configure(deployment, "max.message.bytes", DEFAULT_SIZE_LIMIT)
    for _ in workers:
        deployment.add_worker()


def add_partitions(deployment, chance):
    for topic in (deployment.input, deployment.output):
        more = NewPartitions(topic, min(len(deployment.feed.ends) + 1, MOST_PARTITIONS))
        deployment.administer("create_partitions", [more], accept=[KafkaError.INVALID_PARTITIONS])
        time.sleep(chance.random())


def overtake(deployment, chance):
    """The head of a partition is deleted, as by retention, while nobody reads it."""
    for each in deployment.workers:
        each.process.send_signal(signal.SIGSTOP)
    time.sleep(1.5)
    deployment.administer("delete_records", [TopicPartition(deployment.input, 0, -1)])
    for each in deployment.workers:
        each.process.send_signal(signal.SIGCONT)


def swap_model(deployment, chance):
    name = deployment.swap_model()
    for each in deployment.workers:
        serving = functools.partial(each.metric, "model_info", model=name)
        deployment.wait_until(serving, "the new model")


def worker_faults(exactly_once):
    """Those that strike one deployment, by name; each takes it and a `Random`."""
    moments = TRANSACTION_MOMENTS if exactly_once else PLAIN_MOMENTS
    return {
        **{f"kill -9 {at}": functools.partial(kill, moment=at) for at in moments},
        **{f"zombie {at}": functools.partial(zombie, moment=at) for at in moments[:-2]},
        "a worker joins and one leaves": join_and_leave,
        "small size limit on the output": small_size_limit,
        "the output takes no record": output_takes_nothing,
        "partitions added": add_partitions,
        "overtaken by retention": overtake,
        "model swap": swap_model,
    }


def restart_broker(stage, deployments, chance):
    stage.cluster.restart(chance.choice(stage.cluster.brokers))


def lose_leader(stage, deployments, chance):
    """The broker stays dead until a deployment has got on without it."""
    topic = chance.choice(deployments).output
    admin, leader = AdminClient(configuration(stage.direct)), -1
    while leader < 0:
        leader = admin.list_topics(topic, timeout=60).topics[topic].partitions[0].leader
    stage.cluster.kill(leader)
    time.sleep(1)
    chance.choice(deployments).catch_up()
    stage.cluster.start(leader)


def too_few_replicas(stage, deployments, chance):
    """An output that wants all three copies refuses writes while a broker is away."""
    deployment = chance.choice(deployments)
    configure(deployment, "min.insync.replicas", 3)
    restart_broker(stage, deployments, chance)
    configure(deployment, "min.insync.replicas", 2)


def cut_connections(stage, deployments, chance):
    for _ in range(5):
        for link in _some_links(stage, chance):
            link.cut()
        time.sleep(chance.random() / 2)


def stall(stage, deployments, chance, direction):
    """For less or more than the timeouts. Stalled responses leave a request's fate unknown."""
    links = _some_links(stage, chance)
    for link in links:
        getattr(link, direction).clear()
    time.sleep(chance.uniform(2, 7))
    for link in links:
        link.resume()


# Those that strike all deployments; each takes the stage, the deployments and a `Random`.
CLUSTER_FAULTS = {
    "broker restart": restart_broker,
    "leader killed": lose_leader,
    "the output refuses writes": too_few_replicas,
    "connections cut": cut_connections,
    "requests stalled": functools.partial(stall, direction="requests"),
    "responses stalled": functools.partial(stall, direction="responses"),
}


def configure(deployment, key, value):
    entry = ConfigEntry(key, str(value), incremental_operation=AlterConfigOpType.SET)
    topic = ConfigResource("topic", deployment.output, incremental_configs=[entry])
    deployment.administer("incremental_alter_configs", [topic])


def _some_links(stage, chance):
    share = chance.choice([0.3, 0.6, 1])
    return [link for link in stage.proxy.links() if chance.random() < share]
