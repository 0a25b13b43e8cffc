"""Runs the demo in tmux and saves its screen: `python docs/capture_demo.py docs/demo.svg`."""

import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

WIDTH, HEIGHT, SECONDS = 116, 26, 65

with tempfile.TemporaryDirectory() as folder:
    tmux = ["tmux", "-u", "-S", f"{folder}/socket"]
    demo = [sys.executable, "-m", "stream_sentiment", "demo", "--duration", str(2 * SECONDS)]
    subprocess.check_call([*tmux, "new", "-d", "-x", str(WIDTH), "-y", str(HEIGHT), *demo])
    time.sleep(SECONDS)
    screen = subprocess.check_output([*tmux, "capture-pane", "-e", "-p"], encoding="utf-8")
    subprocess.check_call([*tmux, "kill-server"])

console = Console(record=True, width=WIDTH, file=io.StringIO())
console.print(Text.from_ansi(screen.rstrip()))
svg = console.export_svg(title="make demo", theme=MONOKAI)
# The picture must load nothing from elsewhere, so the viewer's own fonts draw it.
head, _, fonts = svg.partition("@font-face")
svg = head + fonts.rpartition("@font-face")[2].partition("}")[2]
svg = svg.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,")
Path(sys.argv[1]).write_text(svg, encoding="utf-8")
