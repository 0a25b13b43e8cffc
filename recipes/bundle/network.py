"""A small network that turns a word's priors into its weights, plain and negated.

It sees one word at a time, so its answers can be written into the table and it is never served.
It learns only from the labels of the texts that the words occur in.
"""

import logging

import numpy as np
import torch
from scipy.sparse import csr_array

from recipes.bundle.meanings import Vectors
from stream_sentiment.columns import Floats

log = logging.getLogger(__name__)

_NETWORKS = 4
_HIDDEN = 96
_STEPS = 800
_WARM_UP = 15
_BATCH = 1500
_RATE = 5e-3
_DROPOUT = 0.3


def word_weights(priors: Vectors, forms: csr_array, targets: Floats) -> Floats:
    """The mean answer of several networks, as [2 × words, 3].

    `forms` has a row for each text. Word `i` is column `2i`, and `2i + 1` where it is negated.
    """
    torch.set_num_threads(1)  # so that every machine adds up in the same order
    answers = [_learn(torch.from_numpy(priors), forms, targets, seed) for seed in range(_NETWORKS)]
    return np.asarray(np.mean(answers, axis=0, dtype=np.float64))


def _learn(priors: torch.Tensor, forms: csr_array, targets: Floats, seed: int) -> Vectors:
    log.info("training network %d of %d", seed + 1, _NETWORKS)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    width = priors.shape[1]
    network = torch.nn.Sequential(
        torch.nn.Linear(width, _HIDDEN), torch.nn.ReLU(), torch.nn.Linear(_HIDDEN, 6)
    )
    bias = torch.zeros(3, requires_grad=True)
    optimizer = torch.optim.AdamW([*network.parameters(), bias], weight_decay=0.1)
    totals = targets.sum(axis=1)
    chances = torch.from_numpy(targets / totals[:, None])
    for step, rows in enumerate(
        random.choice(len(totals), (_STEPS, _BATCH), p=totals / totals.sum())
    ):
        optimizer.param_groups[0]["lr"] = _RATE * min((step + 1) / _WARM_UP, 1 - step / _STEPS)
        batch = forms[rows].tocoo()
        words, places = np.unique(batch.col // 2, return_inverse=True)
        # One mask serves the whole batch: drawing one for each word would take most of the time.
        kept = torch.nn.functional.dropout(torch.ones(width), _DROPOUT)
        weights = network(priors[words] * kept).view(-1, 3)[2 * places + batch.col % 2]
        terms = weights * torch.from_numpy(batch.data).float()[:, None]
        logits = bias.repeat(_BATCH, 1).index_add(0, torch.from_numpy(batch.row), terms)
        optimizer.zero_grad()
        (-logits.log_softmax(1) * chances[rows]).sum(1).mean().backward()
        optimizer.step()
    return np.asarray(network(priors).detach().view(-1, 3).numpy())
