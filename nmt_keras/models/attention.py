"""Multi-head attention (Vaswani et al. 2017, section 3.2) and its masks.

Tokens travel flat, as (rows * length, width): two-dimensional products are the fastest on every backend.
"""

from typing import Any, NamedTuple

import keras
from keras import ops

from nmt_keras.models.contract import Tensor
from nmt_keras.models.products import Linear

HIDDEN = -1e9  # added to float32 scores, whatever the precision of the rest


class KeysValues(NamedTuple):
    keys: Tensor  # (rows, heads, length, depth)
    values: Tensor


def joined[Entries](*parts: Entries) -> Entries:
    """Of nested tensors whose third axis is that of the keys."""
    return keras.tree.map_structure(lambda *each: ops.concatenate(each, axis=2), *parts)


def mask_to_bias(visible: Tensor, by_distance: Tensor = None) -> Tensor:
    """(rows, queries, keys) booleans to (rows, 1 or heads, queries, keys) terms for the scores."""
    bias = ops.expand_dims((1.0 - ops.cast(visible, "float32")) * HIDDEN, 1)
    return bias if by_distance is None else bias + ops.cast(by_distance, "float32")


def same_segment(query_segments: Tensor, key_segments: Tensor) -> Tensor:
    """Sentences that share a row see only themselves: (rows, queries, keys)."""
    return ops.equal(query_segments[:, :, None], key_segments[:, None, :])


def same_segment_so_far(segments: Tensor) -> Tensor:
    index = ops.arange(ops.shape(segments)[1])
    return ops.logical_and(same_segment(segments, segments), index[None, :, None] >= index[None, None, :])


@keras.saving.register_keras_serializable("nmt_keras")
class Attention(keras.layers.Layer):
    """Self-attention makes queries, keys and values in one product; cross-attention needs two."""

    def __init__(self, width: int, heads: int, cross: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width, self.heads, self.cross = width, heads, cross
        self.depth = width // heads
        self.inputs_dense = self._dense(1 if cross else 3, "inputs")
        self.memory_dense = self._dense(2, "memory") if cross else None
        self.output_dense = self._dense(1, "output")
        self.built = True

    def _dense(self, parts: int, name: str) -> Linear:
        layer = Linear(parts * self.width, dtype=self.dtype_policy, name=name)
        layer.build((None, self.width))
        return layer

    def _split_heads(self, flat: Tensor, length: int | Tensor) -> list[Tensor]:
        parts = flat.shape[-1] // self.width
        by_head = ops.reshape(flat, (-1, length, parts * self.heads, self.depth))
        by_head = ops.transpose(by_head, (0, 2, 1, 3))  # (rows, parts * heads, length, depth)
        return ops.split(by_head, parts, axis=1) if parts > 1 else [by_head]

    def project(self, tokens: Tensor, length: int | Tensor) -> list[Tensor]:
        """Queries, followed in self-attention by keys and values."""
        return self._split_heads(self.inputs_dense(tokens), length)

    def remember(self, encoded: Tensor, length: int | Tensor) -> KeysValues:
        """The keys are transposed here, once, and not at each step of a search."""
        assert self.memory_dense is not None
        keys, values = self._split_heads(self.memory_dense(encoded), length)
        return KeysValues(ops.transpose(keys, (0, 1, 3, 2)), values)

    def attend(self, queries: Tensor, seen: KeysValues, bias: Tensor) -> tuple[Tensor, Tensor]:
        """softmax(Q K^T / sqrt(d)) V, with the heads joined again, and the softmax itself."""
        keys = seen.keys if self.cross else ops.transpose(seen.keys, (0, 1, 3, 2))
        scores = ops.matmul(queries * self.depth**-0.5, keys)
        weights = ops.softmax(ops.cast(scores, "float32") + bias)  # (rows, heads, queries, keys)
        mixed = ops.matmul(ops.cast(weights, self.compute_dtype), seen.values)
        return self.output_dense(ops.reshape(ops.transpose(mixed, (0, 2, 1, 3)), (-1, self.width))), weights

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"width": self.width, "heads": self.heads, "cross": self.cross}
