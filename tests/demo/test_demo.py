"""The demo as a user runs it, and its feed."""

import os
import pty
import re
import signal
import subprocess
import sys
from collections import Counter
from contextlib import suppress

from stream_sentiment.demo.posts import BRANDS, SLANG_EXAMPLES, Crowd

DEMO = [sys.executable, "-m", "stream_sentiment", "demo"]
POST = re.compile(
    r"^(negative|neutral|positive) +[+-]\d\.\d\d  .*(Quokkair|Fernbrew|Voltlark)", re.M
)
REFRESHED = re.compile(rb"Promoted (lr-\w+):.*that post is (\w+)\..*labelled by \1", re.S)


def test_a_short_run_into_a_pipe_shows_labelled_posts_and_totals():
    done = subprocess.run([*DEMO, "--duration", "1"], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert "stand-in" in done.stdout
    assert POST.search(done.stdout)
    assert re.search(r"^all posts +\d", done.stdout, re.M)
    assert "\x1b" not in done.stdout


def test_on_a_terminal_the_worker_serves_the_refreshed_model_and_ctrl_c_leaves_nothing(tmp_path):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "200", "LINES": "40", "TMPDIR": str(tmp_path)}
    shown = b""
    with subprocess.Popen(
        [*DEMO, "--duration", "120"], stdout=theirs, stderr=theirs, env=env
    ) as demo:
        os.close(theirs)
        try:
            while not REFRESHED.search(shown):
                shown += os.read(ours, 1 << 16)
        finally:
            demo.send_signal(signal.SIGINT)
            with suppress(OSError):
                while chunk := os.read(ours, 1 << 16):
                    shown += chunk
            os.close(ours)
    assert demo.returncode == 0
    assert b"Traceback" not in shown
    post, before = re.search(r'misreads slang: "(.*)" is (\w+)', shown.decode()).groups()
    assert before != SLANG_EXAMPLES[post] == REFRESHED.search(shown)[2].decode()
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l"), "the cursor is shown again"
    assert not list(tmp_path.iterdir())


def test_a_brands_mood_changes():
    crowd, brand = Crowd(seed=0), BRANDS[0]

    def labels(seconds):
        posts = (crowd.post(seconds) for _ in range(1000))
        return Counter(label for about, _, label in posts if about is brand)

    best, worst = (labels(pick(range(100), key=brand.mood)) for pick in (max, min))
    assert best["positive"] > 3 * best["negative"]
    assert worst["negative"] > 3 * worst["positive"]
