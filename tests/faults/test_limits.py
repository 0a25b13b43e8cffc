"""Each documented limit, on a real worker whose memory and time are capped."""

import json
import sys
import zipfile

import psutil
import pytest

from stream_sentiment.errors import ModelError
from tests.clients import create_topic, produce, read_all, unique
from tests.cluster import Cluster
from tests.faults.memory import peak_megabytes
from tests.needs import started
from tests.processes import worker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps and reads memory as on Linux")

MIB = 1 << 20
# Beyond what the worker holds when it is ready. The batch below unpacks to twice this.
CAP = 256 * MIB
SECONDS = 30
LARGE_RECORDS = {"message.max.bytes": 1_000_000_000, "compression.type": "zstd"}


@pytest.fixture(scope="module")
def broker():
    # The broker unpacks each batch to check it, and holds all of it meanwhile.
    with started(Cluster(heap_mb=1536)) as cluster:
        yield cluster.bootstrap


def cap(service, most):
    psutil.Process(service.process.pid).rlimit(psutil.RLIMIT_DATA, (most, most))


class Capped:
    def __init__(self, broker, topic, output, service):
        self.broker, self.topic, self.output, self.service = broker, topic, output, service
        self.bytes_when_ready = psutil.Process(service.process.pid).memory_info().data
        self._sent = 0
        cap(service, self.bytes_when_ready + CAP)

    def outcomes(self, values, settings=LARGE_RECORDS):
        """The results and the dead letters' headers, for these values and a plain post after."""
        first, self._sent = self._sent, self._sent + len(values) + 1
        produce(self.broker, self.topic, values, settings)
        produce(self.broker, self.topic, [b"the one after"])
        results = []

        def arrived():
            results[:] = (json.loads(each.value()) for each in read_all(self.broker, self.output))
            return results and results[-1]["id"] == f"{self.topic}-0-{self._sent - 1}"

        self.service.wait_until(arrived, SECONDS, "the post after them")
        letters = [
            {name.removeprefix("stream-sentiment."): value.decode() for name, value in headers}
            for headers in (
                m.headers() for m in read_all(self.broker, f"{self.output}.dead-letters")
            )
        ]
        return (
            [result for result in results[:-1] if int(result["id"].rpartition("-")[2]) >= first],
            [letter for letter in letters if int(letter["offset"]) >= first],
        )


@pytest.fixture(scope="module")
def capped(broker):
    topic, output = create_topic(broker, config={"max.message.bytes": 32 * MIB}), unique()
    with worker(broker, topic, output, "--tag-field=tag", "--no-language-gate") as service:
        yield Capped(broker, topic, output, service.wait_ready())


def post(text="good", **fields):
    return json.dumps({"text": text, **fields}).encode()


def of_size(size):
    return post(padding="x" * (size - len(post(padding=""))))


def test_a_message_may_have_one_mebibyte(capped):
    results, letters = capped.outcomes([of_size(MIB), of_size(MIB + 1), of_size(20 * MIB)])
    assert len(results) == 1
    assert [letter["reason"] for letter in letters] == ["too_large"] * 2
    assert letters[1]["truncated"] == str(20 * MIB)


def test_a_text_may_have_100_000_characters(capped):
    pieces = ["a", "é", "not ", ":)", "@", "#a", "http://", "&amp;", "’"]
    longest = [(piece * 100_000)[:100_000] for piece in pieces]
    results, letters = capped.outcomes([*map(post, longest), post("a" * 100_001)])
    assert len(results) == len(pieces)
    assert [letter["reason"] for letter in letters] == ["text_too_long"]


def test_json_nested_without_end_is_a_dead_letter(capped):
    lists = b'{"text":"good","a":' + b"[" * 400_000 + b"]" * 400_000 + b"}"
    objects = b'{"a":' * 150_000 + b"1" + b"}" * 150_000
    results, letters = capped.outcomes([lists, objects])
    assert (results, [letter["reason"] for letter in letters]) == ([], ["too_deep"] * 2)


def test_a_batch_that_unpacks_to_512_mebibytes_is_one_dead_letter(capped):
    one_batch = {"batch.size": 1_000_000_000, "linger.ms": 60_000, "message.timeout.ms": 120_000}
    results, letters = capped.outcomes([b"a" * MIB] * 512, LARGE_RECORDS | one_batch)
    assert results == []
    (letter,) = letters
    assert letter["reason"] == "batch_too_large"
    assert int(letter["last-offset"]) - int(letter["offset"]) == 511
    assert peak_megabytes(capped.service) < 500


def test_many_batches_just_under_the_limit_are_not_held_at_once(capped):
    batches = {"batch.size": 60 * MIB, "linger.ms": 60_000, "message.timeout.ms": 120_000}
    results, letters = capped.outcomes([of_size(MIB)] * 400, LARGE_RECORDS | batches)
    assert (len(results), letters) == (400, [])


def test_tags_past_200_count_as_other_in_metrics_and_stay_in_the_records(capped):
    tags = [f"tag{number}" for number in range(5000)]
    results, _ = capped.outcomes([post(tag=tag) for tag in tags])
    assert [result["tags"] for result in results] == [[tag] for tag in tags]
    capped.service.wait_until(lambda: capped.service.metric("posts_total", tag="other") == 4800)


def test_a_model_that_unpacks_past_its_limit_is_refused_unloaded(capped, tmp_path):
    with zipfile.ZipFile(tmp_path / "model", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("manifest.json", "{}")
        archive.writestr("weights.npy", bytes(257 * MIB))
    with worker(capped.broker, "in", "out", "--model", tmp_path / "model") as service:
        cap(service, capped.bytes_when_ready + CAP // 4)
        assert service.wait(SECONDS) == ModelError.exit_code
        assert "256 MiB" in service.log.splitlines()[-1]
