"""Our record-batch kernels against kafka-python's own per-record code. No broker is needed."""

import os
import random
import struct
import subprocess
import sys

import pytest
from crc32c import crc32c
from kafka.codec import gzip_encode, lz4_encode, snappy_encode, zstd_encode
from kafka.partitioner.default import murmur2
from kafka.record.default_records import DefaultRecordBatchBuilder
from kafka.record.memory_records import MemoryRecords

from stream_sentiment.broker import backlog, dead_letters
from stream_sentiment.broker.backlog import Backlog, DamagedBatchError, Fetched, OffsetRange
from stream_sentiment.broker.codecs import decompress
from stream_sentiment.broker.encoding import BATCH_OVERHEAD, encode
from stream_sentiment.broker.records import encode_headers
from stream_sentiment.columns import Column


def some_bytes(chance):
    size = chance.choice([None, 0, 1, 3, 63, 64, 65, 200, 8191, 8192])
    return None if size is None else chance.randbytes(min(size, 4)).ljust(size, b"x")


def some_record(chance):
    headers = [(f"näme{i}", some_bytes(chance)) for i in range(chance.choice([0, 0, 1, 3]))]
    return some_bytes(chance), some_bytes(chance), headers


def signed(batch):
    struct.pack_into(">i", batch, 8, len(batch) - 12)
    struct.pack_into(">I", batch, 17, crc32c(bytes(batch[21:])))
    return bytes(batch)


def batch_of(offset, records, codec=0):
    builder = DefaultRecordBatchBuilder(2, codec, False, -1, -1, -1, 1 << 30)
    for delta, (key, value, headers) in enumerate(records):
        builder.append(delta, 1_700_000_000_000 - 7 * delta, key, value, headers)
    return struct.pack(">q", offset) + bytes(builder.build()[8:])


def steps_of(data, position=0):
    waiting = Backlog([Fetched.index(data, 3, position, [])])
    while waiting:
        yield waiting.take()


def rows_of(steps):
    return [
        (r.offsets[i], r.timestamps[i], r.keys[i], r.values[i], r.header_pairs(i))
        for r in (step.records for step in steps)
        for i in range(len(r))
    ]


def library_rows(data):
    return [
        (r.offset, r.timestamp, r.key, r.value, r.headers) for b in MemoryRecords(data) for r in b
    ]


def some_log(chance):
    data, offset = b"", 0
    for _ in range(chance.randint(1, 6)):
        records = [some_record(chance) for _ in range(chance.choice([1, 2, 70]))]
        data += batch_of(offset, records, chance.randrange(5))
        offset += len(records) + chance.choice([0, 5])
    return data


@pytest.mark.parametrize("seed", range(30))
def test_reading_agrees_with_the_library_from_any_offset_in_steps_of_any_size(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(backlog, "STEP_RECORDS", chance.choice([1, 7, 1000]))
    monkeypatch.setattr(backlog, "STEP_BYTES", chance.choice([1, 1 << 20]))
    data = some_log(chance)
    expected = library_rows(data)
    position = chance.choice(expected)[0]
    cut_short = batch_of(10_000, [some_record(chance)])[: chance.randrange(66)]

    steps = list(steps_of(data + cut_short, position))

    assert rows_of(steps) == [row for row in expected if row[0] >= position]
    # Committing after any step would neither lose nor repeat a record.
    seen = 0
    for step in steps:
        seen += len(step.records)
        if step.positions:
            assert seen == sum(position <= row[0] < step.positions[3] for row in expected)
        else:
            assert not step.records
    assert steps[-1].positions == {3: expected[-1][0] + 1}


@pytest.mark.parametrize("seed", range(20))
def test_writing_keeps_order_and_limit_and_partitions_as_java_does(seed):
    chance = random.Random(seed)
    records = [some_record(chance) for _ in range(chance.choice([1, 300]))]
    partitions, limit = chance.choice([1, 5, 64]), chance.choice([500, 20_000, 1 << 20])
    keys, values, headers = zip(*records, strict=True)
    encoded = [encode_headers(pairs) if pairs else None for pairs in headers]

    found = {}
    for body in encode(*map(Column.of, (keys, values, encoded)), partitions, 0, limit):
        batch = bytearray(batch_of(0, [(None, None, [])])[:57])
        batch = signed(batch + struct.pack(">i", body.records) + body.data)
        assert len(batch) <= limit or body.records == 1
        rows = library_rows(batch)
        assert [row[0] for row in rows] == list(range(body.records))
        found.setdefault(body.partition, []).extend(row[2:] for row in rows)

    expected = {}
    for record in records:
        target = 0 if record[0] is None else (murmur2(record[0]) & 0x7FFFFFFF) % partitions
        expected.setdefault(target, []).append(record)
    assert found == expected


def test_records_before_a_damaged_batch_are_handed_out_first():
    good, bad = batch_of(0, [(None, b"a", [])] * 2), bytearray(batch_of(2, [(None, b"b", [])] * 3))
    bad[-2] ^= 1
    steps = steps_of(good + bad + batch_of(5, [(None, b"c", [])]))

    assert next(steps).positions == {3: 2}
    with pytest.raises(DamagedBatchError) as caught:
        next(steps)
    assert caught.value.offsets == OffsetRange(3, 2, 4)


@pytest.mark.parametrize("codec", [1, 2, 3, 4])
def test_a_batch_that_unpacks_past_the_limit_is_named_and_passed_over(codec, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_UNPACKED_BATCH", 100_000)
    small, large = [(None, b"a" * 500, [])], [(None, b"a" * 40_000, [])] * 3
    data = batch_of(0, small, codec) + batch_of(1, large, codec) + batch_of(4, small, codec)

    steps = list(steps_of(data))

    assert [row[0] for row in rows_of(steps)] == [0, 4]
    assert [batch for step in steps for batch in step.oversized] == [OffsetRange(3, 1, 3)]


@pytest.mark.parametrize(
    ("codec", "pack"),
    [
        (1, gzip_encode),
        (2, snappy_encode),
        (2, lambda data: snappy_encode(data, xerial_compatible=False)),
        (3, lz4_encode),
        (4, zstd_encode),
    ],
)
def test_decompression_stops_exactly_at_the_limit(codec, pack):
    data = random.Random(1).randbytes(1000) * 3000
    assert decompress(codec, memoryview(pack(data)), len(data)) == data
    assert decompress(codec, memoryview(pack(data)), len(data) - 1) is None


def test_any_bytes_are_read_or_refused():
    chance = random.Random(5)
    logs = [some_log(chance)[:3000] for _ in range(40)]
    small = [(b"k", b"value" * 9, [("h", b"v")])] * 3
    refused = 0
    for _ in range(3000):
        resign = chance.random() < 0.7
        data = bytearray(batch_of(0, small, chance.randrange(5)) if resign else chance.choice(logs))
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 2)] = chance.choice([b"\xff" * 9, b"\0", b"\x7f"])
        try:
            for step in steps_of(signed(data) if resign else bytes(data)):
                for column in (step.records.keys, step.records.values, step.records.headers):
                    assert (column.ends <= len(column.data)).all()
                    assert (column.starts <= column.ends).all()
                rows_of([step])
        except DamagedBatchError:
            refused += 1
    assert 1000 < refused < 3000


def test_the_kernels_stay_within_bounds(tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "any_bytes or writing_keeps"]
    run = subprocess.run(command, env=os.environ | checked, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize("seed", range(40))
def test_a_dead_letter_is_whole_or_cut_to_fit_and_marked(seed):
    chance = random.Random(seed)
    original = dead_letters.Original(*some_record(chance))
    added = dead_letters.notes("invalid_json", "é" * 500, "tweets", 3, 17)
    limit = chance.choice([1024, 9000, 100_000])

    key, value, headers = dead_letters.letter(original, added, limit)

    assert len(key or b"") + len(value or b"") + len(headers) + BATCH_OVERHEAD <= limit
    whole = (key, value, headers) == (*original[:2], encode_headers(original.headers + added))
    assert whole != (dead_letters.TRUNCATED.encode() in headers)
    assert whole or limit < 100_000
    assert (original.value or b"").startswith(value or b"")
