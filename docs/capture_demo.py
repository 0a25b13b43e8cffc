"""Runs the demo in tmux and saves its screen: `python docs/capture_demo.py docs/demo.svg`."""

import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

WIDTH, HEIGHT, SECONDS = 116, 26, 72
# The terminal's first colours: black (its bright form is the neutral grey), red, green and so on.
PALETTE = "8b949e ff7b72 56d364 e3b341 58a6ff d2a8ff 76e3ea e6edf3"
COLOURS = [tuple(bytes.fromhex(colour)) for colour in PALETTE.split()]

with tempfile.TemporaryDirectory() as folder:
    tmux = ["tmux", "-u", "-S", f"{folder}/socket"]
    demo = [sys.executable, "-m", "stream_sentiment", "demo", "--duration", str(2 * SECONDS)]
    subprocess.check_call([*tmux, "new", "-d", "-x", str(WIDTH), "-y", str(HEIGHT), *demo])
    capture = [*tmux, "capture-pane", "-e", "-p"]
    while b"Recent posts" not in subprocess.check_output(capture):
        time.sleep(0.2)
    time.sleep(SECONDS)
    screen = subprocess.check_output(capture, encoding="utf-8")
    subprocess.check_call([*tmux, "kill-server"])

console = Console(record=True, width=WIDTH, file=io.StringIO())
console.print(Text.from_ansi(screen.rstrip()))
svg = console.export_svg(title="make demo", theme=TerminalTheme((13, 17, 23), COLOURS[-1], COLOURS))
# The picture must load nothing from elsewhere, so the viewer's own fonts draw it.
head, _, fonts = svg.partition("@font-face")
svg = head + fonts.rpartition("@font-face")[2].partition("}")[2]
svg = svg.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,")
Path(sys.argv[1]).write_text(svg, encoding="utf-8")
