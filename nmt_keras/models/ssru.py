"""The simpler simple recurrent unit (Kim et al. 2019), in place of a decoder's self-attention.

f = sigmoid(W_f x + b_f), c = f * c + (1 - f) * (W x + b), and the output is relu(c). A search keeps only c.
"""

from typing import Any

import keras
from keras import ops

from nmt_keras.config import MAX_TOKENS
from nmt_keras.models.blocks import DecoderBlock
from nmt_keras.models.contract import Tensor, chosen_rows
from nmt_keras.models.history import History, Rest
from nmt_keras.models.products import Linear


@keras.saving.register_keras_serializable("nmt_keras")
class SsruBlock(DecoderBlock):
    def _build_self_layer(self) -> None:
        self.gates = Linear(2 * self.settings.width, dtype=self.dtype_policy, name="gates")
        self.gates.build((None, self.settings.width))

    def _kept_and_added(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        gate, news = ops.split(self.gates(self._enter(tokens, self.self_norm)), 2, axis=1)
        kept = ops.sigmoid(gate)
        return kept, (1 - kept) * news

    def advance(self, tokens: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
        kept, added = self._kept_and_added(tokens)
        cells = kept * cells + added
        return self._leave(tokens, ops.relu(cells), self.self_norm, training=False), cells

    def read_own(self, tokens: Tensor, segments: Tensor, training: bool, by_distance: Tensor = None) -> Tensor:
        length = ops.shape(segments)[1]
        kept, cells = (ops.reshape(part, (-1, length, self.settings.width)) for part in self._kept_and_added(tokens))
        segments = ops.expand_dims(segments, -1)
        kept *= ops.cast(ops.equal(segments, _delayed(segments, 1)), kept.dtype)  # each sentence starts afresh
        # With no loop over positions: each round doubles how far back the cells have looked.
        for power in range(((segments.shape[1] or 2 * MAX_TOKENS) - 1).bit_length()):
            kept, cells = kept * _delayed(kept, 2**power), kept * _delayed(cells, 2**power) + cells
        return self._leave(tokens, ops.relu(self._flat(cells)), self.self_norm, training)


def _delayed(rows: Tensor, steps: int) -> Tensor:
    return ops.concatenate([ops.zeros_like(rows[:, :steps]), rows[:, :-steps]], axis=1)


class SsruHistory(History):
    """The state is each block's cells, (sentences, beam, width)."""

    block = SsruBlock

    def empty(self, sentences: Tensor) -> list[Tensor]:
        return [ops.zeros((sentences, 1, self.settings.width), self.dtype)] * self.settings.decoder_layers

    def step(self, blocks: list[Any], tokens: Tensor, state: list[Tensor], rest: Rest) -> tuple[Tensor, list[Tensor]]:
        new = []
        for depth, (block, before) in enumerate(zip(blocks, state, strict=True)):
            tokens, cells = block.advance(tokens, ops.reshape(before, (-1, self.settings.width)))
            tokens = rest(depth, tokens)
            new.append(ops.reshape(cells, ops.shape(before)))
        return tokens, new

    def select(self, state: list[Tensor], parents: Tensor) -> list[Tensor]:
        return [chosen_rows(cells, parents) for cells in state]
