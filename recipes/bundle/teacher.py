"""The transformer whose soft labels the linear models learn from."""

from collections.abc import Sequence
from pathlib import Path

import emoji
import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from recipes.bundle.sources import LABELS, TRAINING, read_source, tidy
from recipes.bundle.tuning import DEVICE, Encoded, Rows, fine_tune

PRETRAINED = "FacebookAI/roberta-large"


class Teacher(torch.nn.Module):
    """One encoder with a head per training set, since each draws "neutral" in its own place."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(PRETRAINED)
        self.encoder = AutoModel.from_pretrained(PRETRAINED, add_pooling_layer=False)
        width = self.encoder.config.hidden_size
        self.shared = torch.nn.Linear(width, len(LABELS))
        self.heads = torch.nn.Linear(width, len(TRAINING) * len(LABELS))
        torch.nn.init.zeros_(self.heads.weight)
        self.to(DEVICE)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        pooled = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        own = self.heads(pooled).view(len(ids), len(TRAINING), len(LABELS))
        return (own + self.shared(pooled)[:, None]).float()

    def learn(self, data: Path) -> None:
        sources = [read_source(data, f"{name}.train") for name in TRAINING]
        encoded = self._encode([text for source in sources for text in source.texts])
        sizes = [len(source.texts) for source in sources]
        heads = np.repeat(np.arange(len(sources)), sizes)
        labels = np.concatenate([source.labels for source in sources])
        weights = np.concatenate([source.balance() for source in sources])
        weights *= np.repeat(list(TRAINING.values()), sizes)

        def loss(rows: Rows) -> torch.Tensor:
            chances = self(*encoded.batch(rows)).log_softmax(-1)
            right = chances[np.arange(len(rows)), heads[rows], labels[rows]]
            return -(right * torch.from_numpy(weights[rows]).to(right)).mean()

        fine_tune(self, encoded.shuffled(size=96, epochs=2), loss, rate=2e-5)

    @torch.inference_mode()
    def label(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Logits, as [text, training set, class]."""
        encoded = self._encode(texts)
        logits = np.empty((len(texts), len(TRAINING), len(LABELS)), np.float32)
        for rows in encoded.by_length(2048):
            logits[rows] = self(*encoded.batch(rows)).cpu().numpy()
        return logits

    def _encode(self, texts: Sequence[str]) -> Encoded:
        readable = [tidy(name_emoji(text)) for text in texts]
        return Encoded(self.tokenizer, readable, limit=80, padding=self.tokenizer.pad_token_id)


def name_emoji(text: str) -> str:
    """Spell emoji out: the pretrained models hardly know them, but they know their names."""
    if text.isascii():
        return text
    return emoji.replace_emoji(text, lambda _, known: f" ({known['en'][1:-1].replace('_', ' ')}) ")
