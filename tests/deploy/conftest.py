from types import SimpleNamespace

import pytest

from tests.clients import create_topic, produce, read_all, unique


@pytest.fixture
def topics(kafka):
    """An input topic with one post, the variables that name it, and a wait for its result."""
    posts, results = create_topic(kafka), unique()
    produce(kafka, posts, [b"what a lovely day"])
    return SimpleNamespace(
        variables={
            "STREAM_SENTIMENT_INPUT_TOPIC": posts,
            "STREAM_SENTIMENT_OUTPUT_TOPIC": results,
            "STREAM_SENTIMENT_GROUP_ID": unique("group"),
        },
        labels=f"{results}.labels",
        result=lambda: read_all(kafka, results, 1)[0].value(),
    )
