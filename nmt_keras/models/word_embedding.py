"""One table for source tokens, target tokens and the output (Press and Wolf 2017)."""

from typing import Any

import keras
from keras import ops

from nmt_keras.models.contract import Tensor
from nmt_keras.models.products import product


@keras.saving.register_keras_serializable("nmt_keras")
class WordEmbedding(keras.layers.Layer):
    """Ids to vectors of about unit variance, or with `reverse`, vectors to logits."""

    def __init__(self, vocabulary_size: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.vocabulary_size, self.width = vocabulary_size, width
        self.table = self.add_weight(
            shape=(vocabulary_size, width),
            initializer=keras.initializers.RandomNormal(stddev=width**-0.5),
            name="embeddings",
        )
        self.built = True

    def rows(self, ids: Tensor) -> Tensor:
        return ops.take(self.table, ids, axis=0)

    def vectors(self, ids: Tensor) -> Tensor:
        return ops.cast(self.rows(ids), "float32") * self.width**0.5

    def logits(self, tokens: Tensor) -> Tensor:
        """(tokens, width) to (tokens, vocabulary)"""
        return product(tokens, ops.transpose(ops.cast(self.table, self.compute_dtype)))

    def call(self, inputs: Tensor, reverse: bool = False) -> Tensor:
        if not reverse:
            return ops.cast(self.vectors(inputs), self.compute_dtype)
        logits = self.logits(ops.reshape(inputs, (-1, self.width)))
        return ops.reshape(logits, (-1, ops.shape(inputs)[1], self.vocabulary_size))

    def compute_output_spec(self, inputs: Tensor, *others: Any, reverse: bool = False, **options: Any) -> Tensor:
        return keras.KerasTensor(
            (*inputs.shape[:2], self.vocabulary_size if reverse else self.width), self.compute_dtype
        )

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"vocabulary_size": self.vocabulary_size, "width": self.width}
