"""What an int8 .tflite would otherwise store more than once."""

from typing import Any

import flatbuffers
import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema

from nmt_keras.models import TranslationModel
from nmt_keras.models.word_embedding import WordEmbedding


def share_tied_table(model: TranslationModel) -> None:
    """Change a throwaway copy, so that its table becomes the same bytes for looking up as for the logits.

    The converter gives the logits a scale for each row, and a lookup one scale for all. So rows are scaled by hand,
    after the lookup: left to the converter, a float copy of the table is made at each call.
    """
    embedding = getattr(model, "embedding", None)
    if not isinstance(embedding, WordEmbedding):
        return
    table = embedding.table.numpy()
    scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-20) / 127
    steps = np.round(table / scales)
    embedding.table.assign(steps * scales)

    def rows(ids: Any) -> Any:
        return tf.cast(tf.gather(steps.astype(np.int8), ids), tf.float32) * tf.gather(scales, ids)

    embedding.rows = rows  # type: ignore[method-assign]


def packed(model: schema.ModelT) -> bytes:
    """With equal vectors shared: each row of a matrix has a 64-bit zero, which add up to a tenth of a narrow model."""
    builder = _SharingBuilder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


class _SharingBuilder(flatbuffers.Builder):
    def __init__(self) -> None:
        super().__init__()
        self._written: dict[tuple[Any, bytes], int] = {}

    def CreateNumpyVector(self, vector: np.ndarray) -> int:
        key = vector.dtype, vector.tobytes()
        if key not in self._written:
            if vector.dtype == np.uint8:
                self.Prep(16, vector.nbytes)  # the schema's alignment for weights, which the Python writer ignores
            self._written[key] = super().CreateNumpyVector(vector)
        return self._written[key]
