"""What becomes of a message: it is a post to score, or it is skipped, or it is broken."""

MAX_MESSAGE_BYTES = 1 << 20
MAX_TEXT_CHARACTERS = 100_000
# With the longest text, this keeps a result within Kafka's default size for a record.
MAX_ID_AND_TAG_BYTES = 1 << 15

POST = 0
TOMBSTONE, EMPTY, NOT_A_POST, DELETION, RETWEET, LANGUAGE = range(1, 7)
TOO_LARGE, TOO_LONG, NOT_UTF8, BAD_JSON, TOO_DEEP, CONFLUENT, NO_TEXT, BAD_TEXT = range(7, 15)

SKIPPED = {
    TOMBSTONE: "tombstone",
    EMPTY: "empty",
    NOT_A_POST: "not_a_post",
    DELETION: "deletion",
    RETWEET: "retweet",
    LANGUAGE: "language",
}

# A reason and its explanation. Neither ever quotes the message.
BROKEN = {
    TOO_LARGE: ("too_large", "the message is over 1 MiB, or its id and tags are over 32 KiB"),
    TOO_LONG: ("text_too_long", f"the text is over {MAX_TEXT_CHARACTERS:,} characters"),
    NOT_UTF8: ("not_utf8", "the message is not UTF-8"),
    BAD_JSON: ("invalid_json", "the message looks like JSON but is not one valid document"),
    TOO_DEEP: ("too_deep", "the JSON is nested too deeply"),
    CONFLUENT: (
        "confluent_wire_format",
        "the message is in Confluent's wire format and its body is not JSON (Avro or Protobuf?)",
    ),
    NO_TEXT: ("no_text", "the message has no text field; name one with --text-field"),
    BAD_TEXT: ("text_not_a_string", "the text field is not a string"),
}
