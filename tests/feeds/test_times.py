import random
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest

from tests.pipeline.running import RECORD_TIME, one, run

MOMENT = 1470858003000


def time_of(written):
    return one({"text": "good", "created_at": written})["timestamp"]


def test_every_spelling_agrees_with_the_standard_library():
    chance, written, expected = random.Random(1), [], []
    for _ in range(500):
        ms = chance.randrange(10**11, 4_102_444_800_000)
        zone = timezone(timedelta(minutes=15 * chance.randrange(-48, 56)))
        moment = (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=ms)).astimezone(zone)
        exact = [moment.isoformat(), moment.isoformat(" ", "milliseconds"), str(ms), ms, ms / 1000]
        exact += [ms * 1000 + 999, ms * 10**6, f"{ms / 1000:.3f}"]
        whole = [moment.strftime("%a %b %d %H:%M:%S %z %Y"), format_datetime(moment), ms // 1000]
        whole += [moment.strftime("%Y-%m-%d %H:%M:%S %z"), moment.strftime("%Y%m%dT%H%M%S%z")]
        written += exact + whole
        expected += [ms] * len(exact) + [ms // 1000 * 1000] * len(whole)
    lines = run([{"text": "good", "timestamp": each} for each in written])
    assert [line["timestamp"] for line in lines] == expected


@pytest.mark.parametrize(
    ("written", "later"),
    [
        ("2016-08-10T19:40:03", 0),
        ("2016-08-10t19:40:03z", 0),
        ("2016/08/10 19:40:03 UTC", 0),
        ("2016-08-10T19:40:03,123456789Z", 123),
        ("2016-08-10 21:40:03+02", 0),
        ("2016-08-10T19:40Z", -3000),
        ("2016-08-10", -70_803_000),
        ("2016-08-10T21:40:03+02:00[Europe/Paris]", 0),
        ("Wed Aug 10 12:40:03 PDT 2016", 0),
        ("Wed Aug 10 19:40:03 2016", 0),
        ("Wed Aug 10 2016 21:40:03 GMT+0200 (Central European Summer Time)", 0),
    ],
)
def test_other_spellings(written, later):
    assert time_of(written) == MOMENT + later


@pytest.mark.parametrize(
    "written",
    [
        *("", ".", "yesterday", "2015-02-29T00:00:00Z", "2016-13-01", "2016-08-10T25:00:00Z"),
        *("0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "08/10/2016"),
        *("Aug 10, 2016 7:40:03 PM", "Wed Aug 10 21:40:03 CEST 2016", "2016-08-10T19:40:03+9x"),
        *(0, -MOMENT, 20160810, 10**25, 1e300, True, None, [MOMENT], {"ms": MOMENT}, "9" * 500),
    ],
)
def test_an_unreadable_or_absurd_time_is_the_records(written):
    assert time_of(written) == RECORD_TIME


def test_created_at_comes_before_timestamp_if_it_is_readable():
    values = [{"text": "good", "created_at": at, "timestamp": MOMENT} for at in (MOMENT + 1, "?")]
    assert [line["timestamp"] for line in run(values)] == [MOMENT + 1, MOMENT]
