"""Sentence pairs as arrays. Batch n depends only on the seed and n."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from nmt_keras.console import say
from nmt_keras.errors import NmtError
from nmt_keras.models import TranslationModel
from nmt_keras.models.loss import IGNORED
from nmt_keras.text.tokenizer import Tokenizer
from nmt_keras.training.layouts import Bucketed, Layout, Packed, Padded
from nmt_keras.training.mixing import mixed
from nmt_keras.training.token_store import TokenStore

# A small corpus gets smaller batches, for enough updates in an epoch.
FEWEST_STEPS = 32
SMALLEST_BATCH = 256


class Batches:
    """Laid out as `model` wants them; with none, for a Transformer."""

    def __init__(
        self,
        tokens: TokenStore,
        tokenizer: Tokenizer,
        batch_tokens: int = 2048,
        seed: int = 0,
        model: TranslationModel | None = None,
        weights: Sequence[float] = (),
    ) -> None:
        if not len(tokens):
            raise NmtError("There are no sentence pairs to make batches from.")
        if not tokenizer.shares_ids and (model is None or model.layout != "padded"):
            raise NmtError("This model has one embedding table for both languages. Give it `Tokenizer.learn(pairs)`.")
        epoch = mixed(tokens.corpus_sizes.tolist(), weights, np.random.default_rng(seed))
        total = int(tokens.lengths[epoch, 1].sum())
        self.batch_tokens = min(batch_tokens, max(SMALLEST_BATCH, total // FEWEST_STEPS))
        given = tokens, epoch, tokenizer.ids, self.batch_tokens
        layout: Layout
        if model is None or model.layout == "packed":
            layout = Packed(*given, seed=seed)
        else:
            layout = Bucketed(*given) if model.layout == "bucketed" else Padded(*given, length=model.length)
        too_long = int((layout.longer > layout.limit).sum())
        if too_long == len(epoch):
            raise NmtError(f"Every pair is over the limit of {layout.limit:,} tokens. Use a line a sentence.")
        if too_long:
            say(f"Warning: {too_long:,} pairs are over the limit of {layout.limit:,} tokens and are left out.")
        self._layout, self._seed, self._dealt = layout, seed, functools.lru_cache(1)(self._deal)
        self.shapes, self.batch = layout.shapes, functools.lru_cache(1)(self._make_batch)
        self.steps_per_epoch = len(self._dealt(0))
        self.tokens_per_step = total / self.steps_per_epoch

    def _deal(self, epoch: int) -> list[Any]:
        random = np.random.default_rng((self._seed, epoch))
        hands = self._layout.deal(random)
        return [hands[index] for index in random.permutation(len(hands))]

    def _make_batch(self, number: int) -> tuple[np.ndarray, ...]:
        epoch, index = divmod(number, self.steps_per_epoch)
        return self._layout.arrays(self._dealt(epoch)[index])

    def part(self, number: np.int64, parts: int) -> tuple[np.ndarray, ...]:
        """Every `parts`-th row of a batch, and their share of its labels."""
        step, part = divmod(int(number), parts)
        *inputs, labels = self.batch(step)
        # All parts have as many rows. A spare one repeats a source, since cuDNN fails on an empty row.
        wanted = part + parts * np.arange(-(-len(labels) // parts))
        rows = wanted % len(labels)
        own = np.where((wanted == rows)[:, None], labels[rows], IGNORED)
        share = np.array((own != IGNORED).sum() / (labels != IGNORED).sum(), np.float32)
        return *(array[rows] for array in inputs), own, share
