"""A language model that writes a post in a given style around a given word."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from recipes.bundle.tuning import DEVICE, Encoded, Rows, fine_tune

PRETRAINED = "openai-community/gpt2"
_WORD = re.compile(r"(?<![@/\w])[a-z][a-z']*[a-z]")
_LONGEST = 48
_TEMPERATURE = 0.9


class Writer:
    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(PRETRAINED)
        # The same function as the default, in one kernel.
        self.network = AutoModelForCausalLM.from_pretrained(
            PRETRAINED, activation_function="gelu_pytorch_tanh"
        )
        # An odd vocabulary size keeps the output layer off the GPU's fast matrix kernels.
        self.network.resize_token_embeddings(len(self.tokenizer), pad_to_multiple_of=64)
        self.network.to(DEVICE)
        self.end = self.tokenizer.eos_token_id

    def learn(self, styles: Mapping[str, Sequence[str]]) -> None:
        """Learn to follow a prompt with a post, each prompted by one of its rarer words."""
        random = np.random.default_rng(0)
        posts = [(style, text) for style, texts in styles.items() for text in texts]
        words = [_WORD.findall(text.lower()) or [""] for _, text in posts]
        counts = Counter(word for found in words for word in found)
        examples = []
        for (style, text), found in 2 * list(zip(posts, words, strict=True)):
            rarity = np.array([counts[word] + 20 for word in found]) ** -0.8
            word = found[random.choice(len(found), p=rarity / rarity.sum())]
            examples.append(f"{_prompt(style, word)} {text}{self.tokenizer.eos_token}")
        encoded = Encoded(self.tokenizer, examples, limit=72, padding=self.end)

        def loss(rows: Rows) -> torch.Tensor:
            ids, mask = encoded.batch(rows)
            return self.network(ids, labels=ids.masked_fill(~mask, -100)).loss

        fine_tune(self.network, encoded.shuffled(size=192, epochs=1), loss, rate=1.5e-4)

    def write(self, styles: Sequence[str], words: Sequence[str], seed: int) -> list[str]:
        random = torch.Generator(DEVICE).manual_seed(seed)
        prompts = [_prompt(style, word) for style, word in zip(styles, words, strict=True)]
        encoded = Encoded(self.tokenizer, prompts, limit=16, padding=self.end)
        written = []
        for rows in encoded.by_length(12_000):
            written += self._sample(encoded.batch(rows)[0], random).tolist()
        unpadded = [ids[: ids.index(self.end)] for ids in written]
        return list(self.tokenizer.backend_tokenizer.decode_batch(unpadded))

    @torch.inference_mode()
    def _sample(self, ids: torch.Tensor, random: torch.Generator) -> torch.Tensor:
        """Continue prompts of one length. Unlike `generate`, this drops the finished rows."""
        written = torch.full((len(ids), _LONGEST + 1), self.end, device=DEVICE)
        rows = torch.arange(len(ids), device=DEVICE)
        going = torch.ones_like(rows, dtype=torch.bool)
        cache = None
        for step in range(_LONGEST):
            output = self.network(ids, past_key_values=cache, use_cache=True, logits_to_keep=1)
            cache = output.past_key_values
            chances = (output.logits[:, -1].float() / _TEMPERATURE).softmax(-1)
            ids = (chances / torch.empty_like(chances).exponential_(generator=random)).argmax(-1)
            written[rows, step] = ids
            going &= ids != self.end
            if step % 4 == 3:
                kept = going.nonzero()[:, 0]
                if not len(kept):
                    break
                cache.batch_select_indices(kept)
                rows, ids, going = rows[kept], ids[kept], going[kept]
            ids = ids[:, None]
        return written


def _prompt(style: str, word: str) -> str:
    return f"{style} post with {word}:"
