"""`dead-letters replay`: send each dead letter back to the topic it came from, once."""

from collections import Counter, defaultdict

from stream_sentiment.broker import dead_letters
from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.reading import TopicReader
from stream_sentiment.broker.records import encode_headers
from stream_sentiment.broker.topics import ensure_topics
from stream_sentiment.broker.writing import TopicWriter, require_transactions
from stream_sentiment.columns import Column
from stream_sentiment.console.letters import DeadLetter, Ledger, State, read_letters
from stream_sentiment.console.written import require_written
from stream_sentiment.errors import BrokerError

LETTERS_A_TRANSACTION = 5_000

_NOT_SENT: dict[State, str] = {
    "replayed": "replayed before",
    "cut": "cut to fit, so incomplete (`dead-letters list` shows where the originals are)",
    "foreign": "not written by a worker",
}


def replay(connection: Connection, topic: str, reasons: frozenset[str]) -> Counter[State]:
    """Returns the states in which the letters were found. Those `waiting` have been sent."""
    found: Counter[State] = Counter()
    name = f"stream-sentiment.{topic}.replay"
    require_written(connection, topic)
    require_transactions(connection, name)
    with TopicReader(connection, topic) as reader:
        # A record that fails again comes back at once, and must wait for the next replay.
        ends = reader.end_offsets()
        ensure_topics(connection, [Ledger.topic_for(topic)], {"cleanup.policy": "compact"})
        # Taking this id stops any other replay and aborts what a crashed one left open. Only
        # after that is the ledger the truth.
        with TopicWriter(connection, name) as writer:
            ledger = Ledger(connection, topic)
            for batch in read_letters(reader, reasons):
                letters = [each for each in batch if each.offset < ends.get(each.partition, 0)]
                waiting = [each for each in letters if ledger.state(each) == "waiting"]
                found.update(map(ledger.state, letters))
                for at in range(0, len(waiting), LETTERS_A_TRANSACTION):
                    _send(writer, ledger, waiting[at : at + LETTERS_A_TRANSACTION])
    return found


def _send(writer: TopicWriter, ledger: Ledger, letters: list[DeadLetter]) -> None:
    by_topic = defaultdict(list)
    for letter in letters:
        by_topic[letter.note(dead_letters.TOPIC)].append(letter.original)
    try:
        writer.begin()
        for topic, originals in by_topic.items():
            keys, values, headers = zip(*originals, strict=True)
            encoded = [encode_headers(each) for each in headers]
            writer.send(topic, Column.of(keys), Column.of(values), Column.of(encoded))
        writer.send(ledger.topic, *ledger.advance(letters))
        writer.commit()
    except BrokerError as error:
        raise BrokerError(
            f"{error}. The replay stopped, as it does when another one starts;"
            " running it again sends only what is left"
        ) from error


def summary(found: Counter[State]) -> list[str]:
    sent = found["waiting"]
    return [
        f"Replayed {sent:,} dead letter{'' if sent == 1 else 's'}.",
        *(f"Not sent: {found[state]:,} {why}." for state, why in _NOT_SENT.items() if found[state]),
    ]
