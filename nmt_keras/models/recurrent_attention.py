"""Attention for recurrent decoders (Bahdanau et al. 2015; Luong et al. 2015)."""

from typing import Any

import keras
from keras import ops

from nmt_keras.models.contract import Tensor
from nmt_keras.models.products import Linear


def dot_score(query: Tensor, keys: Tensor) -> Tensor:
    """Luong's dot, h_t . h_s, and his general, h_t . W h_s, with W already applied to the keys."""
    return ops.matmul(query, ops.transpose(keys, (0, 2, 1)))  # (sentences, beam, source)


def additive_score(query: Tensor, keys: Tensor, v: Tensor) -> Tensor:
    """Bahdanau's v . tanh(W s + U h), with W and U already applied.

    Luong's concat, v . tanh(W [h_t; h_s]), is the same with the two matrices side by side.
    """
    hidden = ops.tanh(ops.expand_dims(query, 2) + ops.expand_dims(keys, 1))
    scores = ops.matmul(ops.reshape(hidden, (-1, v.shape[0])), ops.expand_dims(v, 1))
    return ops.reshape(scores, ops.shape(hidden)[:3])


@keras.saving.register_keras_serializable("nmt_keras")
class RecurrentAttention(keras.layers.Layer):
    def __init__(self, score: str, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.score, self.width = score, width
        self.key_dense = self._dense("keys") if score != "dot" else None
        self.query_dense = self._dense("query") if score in ("additive", "concat") else None
        if self.query_dense:
            self.v = self.add_weight(shape=(width,), initializer="glorot_uniform", name="v")
        self.built = True

    def _dense(self, name: str) -> keras.layers.Dense:
        layer = Linear(self.width, use_bias=False, dtype=self.dtype_policy, name=name)
        layer.build((None, self.width))
        return layer

    def keys(self, encoded: Tensor) -> Tensor:
        """The part of the scores that is the same at every step."""
        return flatly(self.key_dense, encoded) if self.key_dense else encoded

    def attend(self, query: Tensor, keys: Tensor, encoded: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        """The context (sentences, beam, width) and the weights (sentences, beam, source)."""
        if self.query_dense:
            scores = additive_score(flatly(self.query_dense, query), keys, ops.cast(self.v, self.compute_dtype))
        else:
            scores = dot_score(query, keys)
        weights = ops.softmax(ops.cast(scores, "float32") + bias)
        return ops.matmul(ops.cast(weights, self.compute_dtype), encoded), weights

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"score": self.score, "width": self.width}


def flatly(dense: keras.layers.Dense, vectors: Tensor) -> Tensor:
    """A dense layer over (rows, length, width), as one two-dimensional product."""
    flat = dense(ops.reshape(vectors, (-1, vectors.shape[-1])))
    return ops.reshape(flat, (-1, ops.shape(vectors)[1], dense.units))
