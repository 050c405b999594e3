"""Dropout whose mask costs a few integer operations."""

from typing import Any

import keras
from keras import ops

from nmt_keras.models.contract import Tensor


@keras.saving.register_keras_serializable("nmt_keras")
class HashedDropout(keras.layers.Layer):
    """Draws one random number for each row and column, and hashes their sum for each element."""

    def __init__(self, rate: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate = rate
        self.seeds = keras.random.SeedGenerator()
        self.built = True

    def call(self, tokens: Tensor, training: bool = False) -> Tensor:
        if not training or not self.rate:
            return tokens
        rows, width = ops.shape(tokens)
        draws = keras.random.randint((rows + width,), 0, 2**31 - 1, seed=self.seeds)
        bits = draws[width:, None] + draws[None, :width]
        for odd in (0x21F0AAAD, 0x735A2D97):  # int32 products wrap around
            bits = ops.bitwise_xor(bits, ops.right_shift(bits, 15)) * odd
        kept = bits >= int((self.rate - 0.5) * 2**32)
        return ops.where(kept, tokens / (1 - self.rate), ops.zeros_like(tokens))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"rate": self.rate}
