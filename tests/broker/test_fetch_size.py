import pytest

from stream_sentiment.broker.backlog import STEP_BYTES
from stream_sentiment.broker.fetch_size import FetchSize

TIMEOUT_SECONDS = 10


def fetch_for_a_while(size, now, bytes_per_second):
    """The time afterwards, and how long each fetch of an endless backlog needed."""
    needed = []
    for _ in range(50):
        needed.append(size.bytes / bytes_per_second)
        now += min(needed[-1], TIMEOUT_SECONDS)
        size.observe(now, *[needed[-1] < TIMEOUT_SECONDS] * 2)
    return now, needed


@pytest.mark.parametrize("bytes_per_second", [50_000, 300_000, 1_000_000])
def test_fetches_grow_on_a_fast_link_and_get_through_once_it_is_slow(bytes_per_second):
    size = FetchSize(0)
    now, _ = fetch_for_a_while(size, 0, 1e9)
    assert size.bytes == STEP_BYTES
    _, needed = fetch_for_a_while(size, now, bytes_per_second)
    assert max(needed[1:]) < TIMEOUT_SECONDS
