import json

import pytest

from stream_sentiment.columns import Column
from stream_sentiment.feeds.fates import LANGUAGE
from tests.pipeline.running import pipeline


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("tweeteval.val", 0, 0.01), ("airline.test", 0, 0.01), ("other_languages.val", 0.9, 1)],
)
def test_share_of_posts_skipped(public_data, name, least, most):
    lines = (public_data / f"{name}.jsonl").read_bytes().splitlines()
    texts = Column.of_texts([json.loads(line)["text"] for line in lines])
    skipped = (pipeline().judge(texts).fates == LANGUAGE).mean()
    print(f"{name}: {skipped:.1%} of {len(texts):,} posts skipped")
    assert least <= skipped <= most
