"""Labels in, a new model out, while two workers are under load."""

import json
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from confluent_kafka import Producer

from tests.clients import configuration, create_topic, produce, read_all, unique
from tests.processes import Service, worker
from tests.trainer import world

SWAP_SECONDS = 10
TEXTS = world.posts(100, seed=3).texts


@contextmanager
def load(kafka, topic):
    """About 2,000 posts a second. Yields the list of their ids."""
    sent, done = [], threading.Event()
    producer = Producer(configuration(kafka, {"enable.idempotence": True}))

    def send():
        while not done.wait(0.05):
            for text in TEXTS:
                post = json.dumps({"id": str(len(sent)), "text": text})
                producer.produce(topic, post, partition=len(sent) % 4)
                sent.append(str(len(sent)))
            producer.poll(0)

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield sent
    finally:
        done.set()
        thread.join()
    assert producer.flush(60) == 0


def serve_on(workers):
    """Waits until each has committed more."""
    for each in workers:
        before = each.metric("records_total")
        each.wait_until(
            lambda each=each, before=before: each.metric("records_total") > before + 300
        )


def test_promotion_and_rollback_reach_two_workers_and_lose_nothing(kafka, store):
    posts, results, labels = create_topic(kafka, partitions=4), unique(), create_topic(kafka)
    shared, review = ["--store", store.location], unique("review")
    with ExitStack() as stack:
        workers = [
            stack.enter_context(worker(kafka, posts, results, *shared, *more))
            for more in (["--shadow", world.base().name, "--review-topic", review], [])
        ]
        arguments = ["--bootstrap-servers", kafka, "--labels-topic", labels, "--interval", "500ms"]
        trainer = stack.enter_context(Service("trainer", *shared, *arguments))
        for service in (*workers, trainer):
            service.wait_ready()

        def all_serve(name):
            for each in workers:
                each.wait_until(lambda each=each: each.metric("model_info", model=name) == 1)
            seconds = time.time() - store.index().history[-1].time / 1000
            print(f"both workers served {name} after {seconds:.1f} s")
            assert seconds < SWAP_SECONDS
            serve_on(workers)

        with load(kafka, posts) as sent:
            serve_on(workers)
            produce(kafka, labels, world.records(world.posts(600, seed=1)), {"linger.ms": 200})
            trainer.wait_until(
                lambda: trainer.metric("trainer_refreshes_total", outcome="promoted")
            )
            old, new = world.base().name, store.index().promoted
            all_serve(new)
            store.rollback()
            all_serve(old)
            assert trainer.get("/healthz")[0] == 200
            assert trainer.stop() == 0

            Path(store.location).rename(f"{store.location}.gone")
            for each in workers:
                each.wait_until(lambda each=each: each.metric("model_store_up") == 0)
                assert each.metric("model_reload_failures_total") > 0
            serve_on(workers)

        messages = read_all(kafka, results, at_least=len(sent))
        assert [each.metric("model_reloads_total") for each in workers] == [2, 2]
        watcher = workers[0]
        scored = partial(watcher.metric, "records_total", outcome="scored")
        watcher.wait_until(lambda: watcher.metric("shadow_posts_total") == scored())
        assert 0 < watcher.metric("shadow_posts_total", agreement="different") < scored() / 2
        assert 0 < watcher.metric("drift_unknown_word_ratio") < 0.2
        assert 0 < watcher.metric("drift_score_distance") < 1
        assert [each.stop() for each in workers] == [0, 0]

    found = sorted((json.loads(m.value()) for m in messages), key=lambda result: int(result["id"]))
    assert [result["id"] for result in found] == sent
    assert Counter(result["model"] for result in found).keys() == {old, new}
    assert found[0]["model"] == found[-1]["model"] == old
    asked = [json.loads(message.value()) for message in read_all(kafka, review)]
    assert {request["sample"] for request in asked} == {"random", "uncertain"}
    assert all(request["text"] == TEXTS[int(request["id"]) % len(TEXTS)] for request in asked)
