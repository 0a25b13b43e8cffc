"""Messages of each feed's shape and usual size, made around given texts.

Every maker takes a number and a text, and always gives the same bytes for them.
"""

import html
import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Maker = Callable[[int, str], bytes]

START_MS = 1_798_910_000_000
FIRST_ID = 1_800_000_000_000_000_000
# One new post in nine events; a capture of the real feed had 17 in 152.
JETSTREAM_MIX = ("post", "like", "like", "repost", "like", "follow", "like", "like", "unlike")


def read_texts(folder: Path, pattern: str = "*.val.jsonl") -> list[str]:
    """The distinct texts of the English JSON Lines files in a folder."""
    files = [path for path in sorted(folder.glob(pattern)) if "other_languages" not in path.name]
    lines = (line for path in files for line in path.read_bytes().splitlines())
    texts = list(dict.fromkeys(json.loads(line)["text"] for line in lines))
    if not texts:
        raise SystemExit(f"{folder} has no texts in files named {pattern}")
    return texts


def make(shape: str, texts: Sequence[str], count: int) -> list[bytes]:
    """`count` messages, a millisecond apart. The texts are used again when they run out."""
    return [SHAPES[shape](number, texts[number % len(texts)]) for number in range(count)]


def _encode(message: Any, ascii_only: bool = False) -> bytes:
    return json.dumps(message, separators=(",", ":"), ensure_ascii=ascii_only).encode()


def _moment(number: int) -> datetime:
    return datetime.fromtimestamp((START_MS + number) / 1000, UTC)


def _iso(number: int) -> str:
    return _moment(number).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _post(number: int, text: str) -> dict[str, Any]:
    return {
        "id": str(FIRST_ID + number),
        "text": text,
        "created_at": _iso(number),
        "user": f"user{number % 9973}",
        "lang": "en",
    }


def plain_json(number: int, text: str) -> bytes:
    """About 200 bytes."""
    return _encode(_post(number, text))


def numeric_json(number: int, text: str) -> bytes:
    return _encode({"id": FIRST_ID + number, "text": text, "timestamp": START_MS + number})


def plain_text(number: int, text: str) -> bytes:
    return text.encode()


def _twitter_user(number: int) -> dict[str, Any]:
    pictures = ("image_url", "image_url_https", "background_image_url", "banner_url")
    colours = ("background", "link", "sidebar_border", "sidebar_fill", "text")
    counts = ("followers", "friends", "listed", "favourites", "statuses")
    flags = ("protected", "verified", "geo_enabled", "contributors_enabled", "is_translator")
    return {
        "id": 10**9 + number,
        "id_str": str(10**9 + number),
        "name": f"User {number}",
        "screen_name": f"user{number}",
        "location": "Somewhere by the sea",
        "url": f"https://example.com/user{number}",
        "description": "Gardener, night owl and collector of timetables. Opinions are my own. " * 2,
        **dict.fromkeys(flags, False),
        **{f"{name}_count": number % 5000 for name in counts},
        "created_at": "Tue Mar 06 09:12:44 +0000 2012",
        **dict.fromkeys(("utc_offset", "time_zone", "lang", "following", "notifications")),
        **{f"profile_{name}_color": "C0DEED" for name in colours},
        **{
            f"profile_{name}": f"https://images.example.com/profiles/{10**17 + number}/{name}.jpg"
            for name in pictures
        },
        "profile_background_tile": False,
        "profile_use_background_image": True,
        "default_profile": True,
        "default_profile_image": False,
    }


def _tweet(number: int, text: str) -> dict[str, Any]:
    replies = ("status_id", "status_id_str", "user_id", "user_id_str", "screen_name")
    link = f"https://example.com/articles/{number}"
    return {
        "created_at": _moment(number).strftime("%a %b %d %H:%M:%S +0000 %Y"),
        "id": FIRST_ID + number,
        "id_str": str(FIRST_ID + number),
        "text": html.escape(text, quote=False),
        "source": '<a href="https://example.com/download" rel="nofollow">A phone client</a>',
        "truncated": False,
        **{f"in_reply_to_{name}": None for name in replies},
        "user": _twitter_user(number),
        **dict.fromkeys(("geo", "coordinates", "place", "contributors")),
        "is_quote_status": False,
        **{f"{name}_count": 0 for name in ("quote", "reply", "retweet", "favorite")},
        "entities": {
            "hashtags": [{"text": "today", "indices": [0, 6]}],
            "urls": [{"url": link, "expanded_url": link, "display_url": link, "indices": [7, 30]}],
            "user_mentions": [
                {"screen_name": "shop", "name": "Shop", "id": 7, "id_str": "7", "indices": [0, 5]}
            ],
            "symbols": [],
        },
        "favorited": False,
        "retweeted": False,
        "filter_level": "low",
        "lang": "en",
    }


def twitter_v1(number: int, text: str) -> bytes:
    """4 KB on average: three in five are retweets, which hold a second tweet."""
    tweet = _tweet(number, text)
    if number % 5 < 3:
        tweet = _tweet(number, f"RT @shop: {text}"[:140]) | {"retweeted_status": tweet}
    return _encode(tweet | {"timestamp_ms": str(START_MS + number)}, ascii_only=True)


def x_v2(number: int, text: str) -> bytes:
    post = _post(number, html.escape(text, quote=False))
    rule = {"id": str(FIRST_ID), "tag": f"brand{number % 5}"}
    return _encode(
        {"data": post | {"edit_history_tweet_ids": [post["id"]]}, "matching_rules": [rule]}
    )


def jetstream(number: int, text: str) -> bytes:
    """Mostly likes, reposts and follows, as the whole feed is."""
    event = JETSTREAM_MIX[number % len(JETSTREAM_MIX)]
    collection = {"follow": "app.bsky.graph.follow", "unlike": "app.bsky.feed.like"}.get(
        event, f"app.bsky.feed.{event}"
    )
    did, key, cid = f"did:plc:{number:024x}", f"3l{number:011x}", f"bafyrei{number:052x}"
    commit: dict[str, Any] = {
        "rev": key,
        "operation": "delete",
        "collection": collection,
        "rkey": key,
    }
    if event != "unlike":
        subject = (
            did
            if event == "follow"
            else {"cid": cid, "uri": f"at://{did}/app.bsky.feed.post/{key}"}
        )
        body = {"langs": ["en"], "text": text} if event == "post" else {"subject": subject}
        record = {"$type": collection, "createdAt": _iso(number), **body}
        commit |= {"operation": "create", "record": record, "cid": cid}
    time_us = (START_MS + number) * 1000
    return _encode({"did": did, "time_us": time_us, "kind": "commit", "commit": commit})


def jetstream_posts(number: int, text: str) -> bytes:
    return jetstream(number * len(JETSTREAM_MIX), text)


def mastodon(number: int, text: str) -> bytes:
    home = "https://social.example"
    mention = f'<span class="h-card"><a href="{home}/@shop">@<span>shop</span></a></span> '
    return _encode(
        {
            "id": str(number),
            "created_at": _iso(number),
            "spoiler_text": "",
            "visibility": "public",
            "language": "en",
            "uri": f"{home}/users/user{number}/statuses/{number}",
            "content": f"<p>{mention if number % 3 == 0 else ''}{html.escape(text)}</p>",
            "reblog": None,
            "account": {"id": str(number), "acct": f"user{number}", "note": "<p>Hello.</p>" * 20},
            **{name: [] for name in ("media_attachments", "mentions", "tags", "emojis")},
        }
    )


def mastodon_stream(number: int, text: str) -> bytes:
    status = mastodon(number, text).decode()
    return _encode({"stream": ["public"], "event": "update", "payload": status})


def reddit(number: int, text: str) -> bytes:
    comment = {
        "name": f"t1_{number:x}",
        "author": f"user{number}",
        "subreddit": "gardening",
        "body": html.escape(text, quote=False),
        "score": number % 50,
        "created_utc": float((START_MS + number) // 1000),
        "replies": "",
    }
    return _encode({"kind": "t1", "data": comment})


def connect(number: int, text: str) -> bytes:
    tweet = {"CreatedAt": START_MS + number, "Id": FIRST_ID + number, "Text": text, "Lang": "en"}
    fields = [{"type": "string", "optional": True, "field": name} for name in tweet]
    return _encode({"schema": {"type": "struct", "fields": fields}, "payload": tweet})


def debezium(number: int, text: str) -> bytes:
    row = {"id": number, "text": text, "created_at": (START_MS + number) * 1000}
    source = {"connector": "postgresql", "db": "shop", "table": "reviews", "lsn": number}
    return _encode({"before": None, "after": row, "source": source, "op": "c", "ts_ms": START_MS})


def mixed(number: int, text: str) -> bytes:
    makers = [maker for maker in SHAPES.values() if maker is not mixed]
    return makers[number % len(makers)](number, text)


SHAPES: dict[str, Maker] = {
    maker.__name__.replace("_", "-"): maker
    for maker in (
        *(plain_json, numeric_json, plain_text, twitter_v1, x_v2, jetstream, jetstream_posts),
        *(mastodon, mastodon_stream, reddit, connect, debezium, mixed),
    )
}
