"""The loops that the worker is compared with. Each is at-least-once, and set up for throughput.

`python -m benchmarks.kafka_peers NAME BOOTSTRAP INPUT OUTPUT SHAPE MODEL`. Like the worker, each
says "reading partitions" once it has them, and commits under the group `stream-sentiment.OUTPUT`.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import msgspec

BATCH = 10_000
CONSUMER = {
    "auto.offset.reset": "earliest",
    # The default of 1 s leaves the loop idle whenever the prefetch queue has been full.
    "fetch.queue.backoff.ms": 10,
    "queued.min.messages": 200_000,
}
PRODUCER = {
    "linger.ms": 20,
    "batch.num.messages": BATCH,
    "queue.buffering.max.messages": 1_000_000,
    "delivery.report.only.error": True,
}


@dataclass(frozen=True)
class Job:
    bootstrap: str
    source: str
    target: str
    shape: str
    model: str

    @property
    def group(self):
        return f"stream-sentiment.{self.target}"


def started(*_):
    print("reading partitions", file=sys.stderr, flush=True)


def confluent_loop(job, handle):
    from confluent_kafka import Consumer, Producer

    servers = {"bootstrap.servers": job.bootstrap}
    consumer = Consumer(servers | CONSUMER | {"group.id": job.group, "enable.auto.commit": False})
    producer = Producer(servers | PRODUCER)
    producer.list_topics(job.target)
    consumer.subscribe([job.source], on_assign=started)
    while True:
        if messages := consumer.consume(BATCH, 0.1):
            handle(messages, producer.produce)
            producer.flush()
            consumer.commit(asynchronous=True)


def confluent_copy(job):
    def handle(messages, produce, target=job.target):
        for message in messages:
            produce(target, message.value(), message.key())

    confluent_loop(job, handle)


class Plain(msgspec.Struct, gc=False):
    id: str | int
    text: str


class Extended(msgspec.Struct, gc=False):
    full_text: str


class Tweet(msgspec.Struct, gc=False):
    id_str: str
    text: str
    extended_tweet: Extended | None = None
    retweeted_status: "Tweet | None" = None


class Record(msgspec.Struct, gc=False):
    text: str = ""


class Commit(msgspec.Struct, gc=False):
    collection: str
    rkey: str
    record: Record | None = None


class Event(msgspec.Struct, gc=False):
    did: str
    commit: Commit | None = None


def _plain(posts):
    return [str(post.id) for post in posts], [post.text for post in posts]


def _twitter(tweets):
    originals = [tweet.retweeted_status or tweet for tweet in tweets]
    texts = [t.extended_tweet.full_text if t.extended_tweet else t.text for t in originals]
    return [tweet.id_str for tweet in tweets], texts


def _jetstream(events):
    posts = [e for e in events if e.commit and e.commit.record and e.commit.record.text]
    ids = [f"at://{e.did}/{e.commit.collection}/{e.commit.rkey}" for e in posts]
    return ids, [event.commit.record.text for event in posts]


SHAPES = {
    "plain-json": (Plain, _plain),
    "twitter-v1": (Tweet, _twitter),
    "jetstream": (Event, _jetstream),
}


class Result(msgspec.Struct, gc=False):
    id: str
    label: str
    probabilities: dict[str, float]


def confluent_fasttext(job):
    from benchmarks import fasttext_peer

    model = fasttext_peer.load(job.model)
    names = {fasttext_peer.PREFIX + name: name for name in ("negative", "neutral", "positive")}
    kind, extract = SHAPES[job.shape]
    decode, encode = msgspec.json.Decoder(kind).decode, msgspec.json.Encoder().encode

    def handle(messages, produce, target=job.target):
        ids, texts = extract([decode(message.value()) for message in messages])
        for key, (a, b, c), chances in zip(ids, *fasttext_peer.predict(model, texts), strict=True):
            x, y, z = chances.tolist()
            result = Result(key, names[a], {names[a]: x, names[b]: y, names[c]: z})
            produce(target, encode(result), key)

    confluent_loop(job, handle)


def kafka_python_copy(job):
    from kafka import KafkaConsumer, KafkaProducer

    common = {"bootstrap_servers": job.bootstrap, "metrics_enabled": False}
    producer = KafkaProducer(**common, batch_size=1 << 19, linger_ms=20)
    consumer = KafkaConsumer(
        job.source,
        **common,
        group_id=job.group,
        auto_offset_reset="earliest",
        enable_auto_commit=False,
        max_poll_records=BATCH,
    )
    started()
    while True:
        for records in consumer.poll(5000).values():
            for record in records:
                producer.send(job.target, record.value, record.key)
        producer.flush()
        consumer.commit()


def quix_loop(job, serializer, transform):
    from quixstreams import Application

    app = Application(
        job.bootstrap,
        consumer_group=job.group,
        auto_offset_reset="earliest",
        commit_every=2 * BATCH,
        consumer_extra_config={"fetch.queue.backoff.ms": 10},
        producer_extra_config={"linger.ms": 20},
        loglevel="WARNING",
        state_dir=Path(job.model).with_name("state"),
    )
    frame = app.dataframe(app.topic(job.source, value_deserializer=serializer))
    first = [True]

    def announced(value):
        if first:
            started(first.pop())
        return transform(value)

    frame.apply(announced).to_topic(app.topic(job.target, value_serializer=serializer))
    app.run()


def quix_copy(job):
    quix_loop(job, "bytes", bytes)


def quix_vader(job):
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    scores = SentimentIntensityAnalyzer().polarity_scores

    def classify(post):
        score = scores(post["text"])["compound"]
        label = "positive" if score >= 0.05 else "negative" if score <= -0.05 else "neutral"
        return {"id": post["id"], "label": label, "score": score}

    quix_loop(job, "json", classify)


PEERS = {
    "confluent-kafka, copying only": confluent_copy,
    "confluent-kafka + msgspec + fastText": confluent_fasttext,
    "kafka-python, copying only": kafka_python_copy,
    "Quix Streams, copying only": quix_copy,
    "Quix Streams + VADER": quix_vader,
}

if __name__ == "__main__":
    PEERS[sys.argv[1]](Job(*sys.argv[2:]))
