"""Exact sequences of events, each with its guard and without: the checker must tell them apart."""

import signal
import socket

import psutil
import pytest
from confluent_kafka import TopicPartition

from tests.faults import checker
from tests.faults.proxy import END_TRANSACTION, PRODUCE


def send(deployment, count=1000):
    deployment.feed.send(count)
    deployment.feed.finish()


def frozen(worker):
    return psutil.Process(worker.process.pid).status() == psutil.STATUS_STOPPED


def await_second_commit_or_its_failure(worker):
    worker.wait_until(
        lambda: worker.metric("commits_total") > 1 or worker.metric("commit_failures_total")
    )


@pytest.mark.parametrize("without", ["", "fencing"])
def test_a_zombie_doubles_results_only_without_fencing(deploy, without):
    with deploy() as deployment:
        zombie = deployment.first_worker(without)
        deployment.order(zombie, "SIGSTOP", "before begin")
        send(deployment)
        deployment.wait_until(lambda: frozen(zombie), "the worker to freeze")
        deployment.add_worker()
        deployment.catch_up()
        zombie.process.send_signal(signal.SIGCONT)
        await_second_commit_or_its_failure(zombie)
        verdict = deployment.verdict()
    assert (verdict.doubled > 0, bool(verdict.problems)) == (bool(without), bool(without)), verdict


@pytest.mark.parametrize("without", ["", "flush"])
def test_unanswered_results_are_lost_only_without_the_wait_for_them(stage, deploy, without):
    def swallow_results(link, api_key):
        if api_key == PRODUCE:
            link.cut()

    with deploy("--kafka-option=delivery.timeout.ms=4500", exactly_once=False) as deployment:
        first = deployment.first_worker(without)
        stage.proxy.on_request = swallow_results
        send(deployment)
        await_second_commit_or_its_failure(first)
        if without:
            deployment.retire(first)
            first.kill()
            deployment.add_worker()
        stage.proxy.on_request = lambda link, api_key: None
        verdict = deployment.verdict()
    assert (verdict.lost > 0, bool(verdict.problems)) == (bool(without), bool(without)), verdict


@pytest.mark.parametrize("without", ["", "epoch"])
def test_a_late_commit_ends_the_next_transaction_only_without_a_new_epoch(stage, deploy, without):
    """The library sends a commit again after a hang-up, while the first may still be on its way;
    and to the broker, only a new epoch sets one transaction of a producer apart from its next.
    """
    held = []

    def hold_first_commit_and_hang_up(link, api_key):
        if api_key == END_TRANSACTION and not held:
            held.append(link)
            link.requests.clear()
            link.client.shutdown(socket.SHUT_RDWR)

    # The open transaction must not time out before the held commit reaches it.
    with deploy("--kafka-option=transaction.timeout.ms=8000") as deployment:
        worker = deployment.first_worker(without)
        stage.proxy.on_request = hold_first_commit_and_hang_up
        send(deployment)
        deployment.catch_up()
        deployment.retire(worker)
        deployment.order(worker, "SIGKILL", "after flush")
        send(deployment)
        worker.wait()
        held[0].resume()
        deployment.add_worker()
        verdict = deployment.verdict()
    assert (verdict.doubled > 0, bool(verdict.problems)) == (bool(without), bool(without)), verdict


def test_offsets_overtaken_by_retention_are_counted_and_logged(deploy):
    """Even on a partition from which the group has never had a record."""
    with deploy() as deployment:
        deployment.first_worker()
        deployment.settle()
        send(deployment)
        deployment.administer("delete_records", [TopicPartition(deployment.input, 0, 400)])
        worker = deployment.add_worker()
        worker.wait_until(lambda: worker.metric("records_total") == 600)
        assert worker.metric("expired_records_total") == 400
        verdict = deployment.verdict()
        assert (verdict.expired, verdict.problems) == (400, [])
        output = checker.read_output(deployment.direct, deployment.output)
        unreported = checker.check(deployment.feed.ledger(), output, deployment.committed())
        assert unreported.lost > 0
