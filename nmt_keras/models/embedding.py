"""The Transformer's tied embedding, with sine positions (Vaswani et al. 2017, sections 3.4 and 3.5)."""

from typing import Any

import keras
import keras_nlp
import numpy as np
from keras import ops

from nmt_keras.models.attention import same_segment_so_far
from nmt_keras.models.contract import Tensor
from nmt_keras.models.dropout import HashedDropout
from nmt_keras.models.word_embedding import WordEmbedding


@keras.saving.register_keras_serializable("nmt_keras")
class PositionalEmbedding(WordEmbedding):
    """Positions start again in each segment of a row. A model with relative positions adds none here."""

    def __init__(
        self, vocabulary_size: int, width: int, dropout: float, placed: bool = True, biased: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(vocabulary_size, width, **kwargs)
        self.placed, self.biased = placed, biased
        self.sines = keras_nlp.layers.SinePositionEncoding(dtype="float32")
        self.dropout = HashedDropout(dropout, dtype=self.dtype_policy)
        if biased:
            self.bias = self.add_weight(shape=(vocabulary_size,), initializer="zeros", name="bias")

    def logits(self, tokens: Tensor) -> Tensor:
        logits = super().logits(tokens)
        return logits + ops.cast(self.bias, logits.dtype) if self.biased else logits

    def position_vectors(self, positions: Tensor) -> Tensor:
        """What `self.sines` gives, for the search: LiteRT's converter mistakes the shapes in that layer."""
        index = np.arange(self.width)
        frequencies = self.sines.max_wavelength ** (-2 * (index // 2) / self.width)
        phases = index % 2 * np.pi / 2  # odd features are cosines
        angles = ops.expand_dims(ops.cast(positions, "float32"), -1) * frequencies.astype("float32")
        return ops.sin(angles + phases.astype("float32"))

    def embed(self, ids: Tensor, position_vectors: Tensor) -> Tensor:
        vectors = self.vectors(ids) + position_vectors if self.placed else self.vectors(ids)
        return ops.cast(ops.reshape(vectors, (-1, self.width)), self.compute_dtype)

    def call(  # type: ignore[override]
        self, inputs: Tensor, segments: Tensor | None = None, training: bool = False, reverse: bool = False
    ) -> Tensor:
        if reverse:
            return super().call(inputs, reverse)
        length = ops.shape(inputs)[1]
        positions = ops.sum(ops.cast(same_segment_so_far(segments), "int32"), axis=-1) - 1
        sines = self.sines(ops.zeros((1, length, self.width), "float32"))[0]
        tokens = self.embed(inputs, ops.take(sines, positions, axis=0))
        return ops.reshape(self.dropout(tokens, training=training), (-1, length, self.width))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"dropout": self.dropout.rate, "placed": self.placed, "biased": self.biased}
