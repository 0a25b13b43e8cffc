"""The fastText model that benchmarks compare with. Needs `fasttext-numpy2-wheel`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fasttext

from benchmarks.corpus import labelled

PREFIX = "__label__"


def train(data_folder: Path | str, model_file: Path) -> None:
    """Ten dimensions, with word pairs in as many buckets as a quick load allows."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for post in labelled(data_folder):
            print(PREFIX + post["label"], *post["text"].lower().split(), file=file)
        file.flush()
        # With fewer threads, this release leaves part of its matrix uninitialised.
        model = fasttext.train_supervised(
            file.name, dim=10, wordNgrams=2, bucket=1 << 18, minCount=2, thread=10, verbose=0
        )
    model.save_model(str(model_file))


def load(model_file: Path | str) -> Any:
    return fasttext.FastText._FastText(model_path=str(model_file))


def predict(model: Any, texts: Sequence[str], k: int = 3) -> tuple[list[list[str]], list[Any]]:
    """Each text's `k` likeliest labels (with `PREFIX`) and their probabilities, in one call.

    Lower case is the only preprocessing: a tokenizer would be more accurate, and slower.
    """
    lines = [text.lower().replace("\n", " ") + "\n" for text in texts]
    # The public wrapper would go over every text again.
    return model.f.multilinePredict(lines, k, 0.0, "strict")
