"""The rules of docs/architecture.md."""

import ast
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "stream_sentiment"


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_down_the_documented_table():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`[^|]+) \|", page, re.MULTILINE)
    depth = {name: n for n, row in enumerate(rows) for name in re.findall(r"`(\w+)", row)}
    upward = []
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        assert layer in depth or path.parent == PACKAGE
        own = -1 if layer.startswith("__") else depth.get(layer, len(rows))
        for top, *rest in imports_of(path):
            if top == "stream_sentiment" and rest[0] != layer and depth.get(rest[0], 99) <= own:
                upward.append((str(path.relative_to(PACKAGE)), rest[0]))
            if top == "kafka" and layer != "broker":
                upward.append((str(path.relative_to(PACKAGE)), top))
    assert upward == []


def test_a_worker_imports_no_training_library():
    program = "import sys, stream_sentiment.worker.job; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "stream_sentiment.worker.loop" in loaded
    assert not loaded & {"sklearn", "scipy.sparse", "nltk", "stream_sentiment.training"}
