"""The transformer whose soft labels `lr` learns from, cut to a size that two cores can train."""

import html
import logging
import re
from collections.abc import Sequence

import emoji
import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from recipes.bundle.glosses import GLOSSES
from recipes.bundle.meanings import Vectors, in_batches
from recipes.bundle.sources import TRAINING, Training
from recipes.bundle.vocabulary import spelled_out
from stream_sentiment.columns import Ints

log = logging.getLogger(__name__)

PRETRAINED = "FacebookAI/roberta-base"
_LAYERS = 10  # of its 12
_TUNED_LAYERS = 5
_MOST_PIECES = 56
_POSTS_PER_CLASS = {"semeval": 11_000, "tse": 1_500, "dynasent": 1_500, "goemotions": 1_500}
_BATCH = 24
_RATE = 6e-5
_WARM_UP = 0.06
_LINK = re.compile(r"https?://\S+")
_HANDLES = re.compile(r"(?:@\w+\s*)+")


class Teacher(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.tokenizer = AutoTokenizer.from_pretrained(PRETRAINED)
        self.encoder = AutoModel.from_pretrained(
            PRETRAINED, num_hidden_layers=_LAYERS, add_pooling_layer=False
        )
        self.encoder.requires_grad_(False).encoder.layer[-_TUNED_LAYERS:].requires_grad_(True)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, 3)
        self.intercepts = torch.nn.Parameter(torch.zeros(len(TRAINING), 3))

    def learn(self, posts: Training) -> None:
        """One pass over a sample. No post comes twice, so dropout stays off."""
        random = np.random.default_rng(0)
        rows, weights = _sample(posts, random)
        ids = self._encode([posts.texts[row] for row in rows])
        sets, labels = posts.sets[rows], posts.labels[rows]
        # Batches of about one length need little padding.
        order = np.argsort([len(pieces) + random.uniform(0, 3) for pieces in ids])
        batches = random.permutation(order[len(order) % _BATCH :].reshape(-1, _BATCH))
        tuned = [values for values in self.parameters() if values.requires_grad]
        optimizer = torch.optim.AdamW(tuned, betas=(0.9, 0.98), fused=True)
        for step, batch in enumerate(batches):
            done = (step + 1) / len(batches)
            optimizer.param_groups[0]["lr"] = _RATE * min(
                done / _WARM_UP, (1 - done) / (1 - _WARM_UP)
            )
            padded = self.tokenizer.pad(
                {"input_ids": [ids[at] for at in batch]}, return_tensors="pt"
            )
            mask = padded["attention_mask"][..., None]
            pooled = (self.encoder(**padded).last_hidden_state * mask).sum(1) / mask.sum(1)
            chances = (self.head(pooled) + self.intercepts[sets[batch]]).log_softmax(1)
            loss = -(
                chances[range(_BATCH), labels[batch]] * torch.from_numpy(weights[batch])
            ).mean()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(tuned, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            if step % 25 == 0:
                log.info("teacher: step %d of %d, loss %.2f", step, len(batches), loss.item())

    @torch.inference_mode()
    def label(self, texts: Sequence[str]) -> Vectors:
        """Logits, as [n, 3]."""
        # It all but ignores the first piece, which in a short text may be the one that matters.
        ids = self._encode([f'" {text}' for text in texts])
        return in_batches(ids, lambda part: self.head(self.encoder(part).last_hidden_state.mean(1)))

    def _encode(self, texts: Sequence[str]) -> list[list[int]]:
        plain = [_plain(text) for text in texts]
        return list(self.tokenizer(plain, truncation=True, max_length=_MOST_PIECES)["input_ids"])


def _sample(posts: Training, random: np.random.Generator) -> tuple[Ints, Vectors]:
    """Rows, and weights that give the classes of a set equal totals."""
    rows, weights = [], []
    for name, most in _POSTS_PER_CLASS.items():
        masks = (posts.of_set(name) & (posts.labels == label) for label in range(3))
        classes = [random.permutation(np.flatnonzero(mask))[:most] for mask in masks]
        rows += classes
        weights += [np.full(len(own), sum(map(len, classes)) / 3 / len(own)) for own in classes]
    return np.concatenate(rows), np.concatenate(weights, dtype=np.float32)


def _plain(text: str) -> str:
    """Without what costs many pieces and says little, and with words for the emoji."""
    text = _HANDLES.sub("@user ", _LINK.sub("http", html.unescape(text))).replace("’", "'")
    text = emoji.replace_emoji(
        text, lambda sign, _: f" {GLOSSES.get(sign[0]) or spelled_out(sign)} "
    )
    return " " + " ".join(text.split())
