"""What a worker reports while Kafka fails it, and how it comes back."""

import psutil

from stream_sentiment.errors import BrokerError
from tests.clients import create_topic, produce, read_all, unique
from tests.faults.proxy import END_TRANSACTION, PRODUCE
from tests.processes import START_SECONDS, worker

SMALLEST_SIZE_LIMIT = 900


def test_a_worker_that_cannot_write_is_not_ready_and_leaks_nothing(stage, deploy):
    seen = []

    def note_and_cut(link, api_key):
        if api_key == PRODUCE:
            seen.append((blocked.get("/readyz")[0], process.num_threads(), process.num_fds()))
            link.cut()

    timeouts = ["request.timeout.ms=3500", "delivery.timeout.ms=3600", "retries=1"]
    with deploy(*(f"--kafka-option={each}" for each in timeouts)) as deployment:
        blocked = deployment.first_worker()
        process = psutil.Process(blocked.process.pid)
        stage.proxy.on_request = note_and_cut
        deployment.feed.send(1000)
        blocked.wait_until(lambda: blocked.metric("commit_failures_total") >= 2)
        del seen[:]
        blocked.wait_until(lambda: blocked.metric("commit_failures_total") >= 5, 120)
        statuses, threads, files = zip(*seen, strict=True)
        # Each of these was seen with the worker back in its group, and writing.
        assert set(statuses) == {503}
        # Connections come and go within a try, but one pair of leaked clients would show.
        half = len(seen) // 2
        assert min(threads[half:]) <= max(threads[:half]) + 1
        assert min(files[half:]) <= max(files[:half]) + 3
        assert blocked.get("/healthz")[0] == 200
        stage.proxy.on_request = lambda link, api_key: None
        blocked.wait_ready()
        assert deployment.verdict().problems == []


def test_a_commit_whose_answer_is_lost_is_not_repeated_nor_counted(stage, deploy):
    def hold_the_answer(link, api_key):
        if api_key == END_TRANSACTION:
            link.responses.clear()

    with deploy() as deployment:
        unsure = deployment.first_worker()
        stage.proxy.on_request = hold_the_answer
        deployment.feed.send(1)
        deployment.feed.finish()
        unsure.wait_until(lambda: unsure.metric("commit_failures_total"))
        stage.proxy.on_request = lambda link, api_key: None
        unsure.wait_ready()
        assert unsure.metric("records_total") == 0
        verdict = deployment.verdict()
    assert (verdict.scored, verdict.problems) == (1, [])


def test_commits_shrink_until_they_get_through_a_slow_link(stage, deploy):
    """All the results in one commit would take about twice the transaction timeout."""
    with deploy() as deployment:
        deployment.feed.send(8000)
        deployment.feed.finish()
        stage.proxy.bytes_per_second = 200_000
        deployment.add_worker()
        verdict = deployment.verdict()
        assert "waiting to try again" in deployment.logs()
    assert (verdict.records, verdict.problems) == (8000, [])


def test_the_smallest_size_limit_takes_every_kind_of_record(kafka):
    source = create_topic(kafka, unique().ljust(249, "x"))
    produce(kafka, source, [b'{"id":"1","text":"good"}', b'{"text":"' + b"cut short " * 500])
    fitting, too_small = unique(), unique()
    create_topic(kafka, too_small, config={"max.message.bytes": SMALLEST_SIZE_LIMIT - 1})
    written = [fitting + suffix for suffix in ("", ".distributions", ".dead-letters")]
    for topic in written:
        create_topic(kafka, topic, config={"max.message.bytes": SMALLEST_SIZE_LIMIT})
    with worker(kafka, source, fitting) as working, worker(kafka, source, too_small) as refused:
        working.wait_until(lambda: working.metric("records_total") == 2, START_SECONDS)
        assert refused.wait(START_SECONDS) == BrokerError.exit_code
        assert f"topic {too_small} takes only very small records" in refused.log.splitlines()[-1]
    assert [len(read_all(kafka, topic, at_least=1)) for topic in written] == [1, 1, 1]
