"""Relative positions: a learned term of each head's scores, by how far a key is from its query (Raffel et al. 2020)."""

from typing import Any

import keras
from keras import ops

from nmt_keras.config import FARTHEST
from nmt_keras.models.contract import Tensor


@keras.saving.register_keras_serializable("nmt_keras")
class DistanceBias(keras.layers.Layer):
    """All layers of a stack share one."""

    def __init__(self, heads: int, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})
        self.heads = heads
        self.table = self.add_weight(shape=(2 * FARTHEST + 1, heads), initializer="zeros", name="offset_embeddings")
        self.built = True

    def at(self, offsets: Tensor) -> Tensor:
        """From a key's position less its query's, (rows, queries, keys), to (rows, heads, queries, keys)."""
        rows = ops.minimum(ops.maximum(offsets + FARTHEST, 0), 2 * FARTHEST)
        return ops.transpose(ops.take(self.table, rows, axis=0), (0, 3, 1, 2))

    def call(self, rows: Tensor) -> Tensor:
        """Between all positions of `rows`: (1, heads, length, length)."""
        index = ops.arange(ops.shape(rows)[1])
        return self.at(index[None, None, :] - index[None, :, None])

    def compute_output_spec(self, rows: Tensor) -> keras.KerasTensor:
        return keras.KerasTensor((1, self.heads, None, None), "float32")

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"heads": self.heads}
