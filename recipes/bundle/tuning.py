"""What fine-tuning and running the two transformers have in common."""

import logging
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

log = logging.getLogger(__name__)

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# cuDNN's attention plans anew for every shape, and nearly every batch here has its own.
torch.backends.cuda.enable_cudnn_sdp(False)

Rows = NDArray[np.int64]


class Encoded:
    """Texts as a transformer's token ids, cut to `limit` and padded on the right."""

    def __init__(self, tokenizer: Any, texts: Sequence[str], limit: int, padding: int) -> None:
        backend = tokenizer.backend_tokenizer
        backend.no_padding()
        backend.enable_truncation(limit)
        ids = [encoding.ids for encoding in backend.encode_batch_fast(list(texts))]
        self.lengths = np.array([len(row) for row in ids])
        self._mask = np.arange(limit) < self.lengths[:, None]
        self._ids = np.full(self._mask.shape, padding)
        self._ids[self._mask] = np.fromiter(chain.from_iterable(ids), np.int64)

    def batch(self, rows: Rows) -> tuple[torch.Tensor, torch.Tensor]:
        """The ids of these rows, and which of them are not padding."""
        width = self.lengths[rows].max()
        ids, mask = self._ids[rows, :width], self._mask[rows, :width]
        return torch.from_numpy(ids).to(DEVICE), torch.from_numpy(mask).to(DEVICE)

    def by_length(self, size: int) -> list[Rows]:
        """Batches of rows of one length each, which need no padding."""
        groups = [np.flatnonzero(self.lengths == length) for length in np.unique(self.lengths)]
        return [rows[at : at + size] for rows in groups for at in range(0, len(rows), size)]

    def shuffled(self, size: int, epochs: int) -> list[Rows]:
        """Training batches in random order, each of roughly one length."""
        random = np.random.default_rng(0)
        batches: list[Rows] = []
        for _ in range(epochs):
            order = np.argsort(self.lengths * random.uniform(0.6, 1.4, len(self.lengths)))
            starts = random.permutation(np.arange(0, len(order), size))
            batches += [order[at : at + size] for at in starts]
        return batches


def fine_tune(
    network: torch.nn.Module, batches: list[Rows], loss: Callable[[Rows], torch.Tensor], rate: float
) -> None:
    """Train with AdamW, warming up and then decaying; leave the network ready for inference."""
    optimizer = torch.optim.AdamW(network.parameters(), rate, betas=(0.9, 0.98), fused=True)
    network.train()
    for step, rows in enumerate(batches):
        done = (step + 1) / len(batches)
        optimizer.param_groups[0]["lr"] = rate * min(done / 0.1, (1 - done) / 0.9)
        with torch.autocast(DEVICE.type, torch.bfloat16):
            value = loss(rows)
        value.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if step % 250 == 0:
            log.info("step %d of %d: loss %.3f", step, len(batches), value.item())
    network.eval().half()
