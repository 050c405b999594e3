"""The encoder of the recurrent family."""

from typing import Any

import keras
from keras import ops

from nmt_keras.config import RecurrentSettings
from nmt_keras.models.contract import SettingsLayer, Tensor
from nmt_keras.models.recurrence import recurrent_layer, reversed_within, run_both_ways


@keras.saving.register_keras_serializable("nmt_keras")
class RecurrentEncoder(SettingsLayer):
    settings: RecurrentSettings

    def __init__(self, settings: RecurrentSettings, **kwargs: Any) -> None:
        super().__init__(settings, **kwargs)
        # Only the first layer reads both ways, as in GNMT. Each way has half of the width.
        ways = ("forward", "backward") if settings.bidirectional else ("forward",)
        self.first = [self._layer(settings.width // len(ways), settings.embedding, way) for way in ways]
        self.upper = [
            self._layer(settings.width, settings.width, f"layer_{n}") for n in range(1, settings.encoder_layers)
        ]
        self.dropout = keras.layers.Dropout(settings.dropout, dtype=self.dtype_policy)

    def _layer(self, units: int, inputs: int, name: str) -> keras.layers.RNN:
        return recurrent_layer(self.settings.cell, units, inputs, dtype=self.dtype_policy, name=name)

    def call(
        self, vectors: Tensor, lengths: Tensor, training: bool = False, by_cell: bool = False
    ) -> tuple[Tensor, Tensor]:
        """Outputs (sentences, source, width) in reading order, and last states (sentences, layers, parts, width)."""
        if self.settings.reverse_source:
            vectors = reversed_within(vectors, lengths)
        states = []
        for depth, layers in enumerate([list(self.first), *([layer] for layer in self.upper)]):
            outputs, state = run_both_ways(layers, self.dropout(vectors, training=training), lengths, by_cell)
            vectors = vectors + outputs if self.settings.residual and depth else outputs
            states.append(ops.stack(state, axis=1))
        if self.settings.reverse_source:
            vectors = reversed_within(vectors, lengths)
        return self.dropout(vectors, training=training), ops.stack(states, axis=1)

    def compute_output_spec(self, vectors: Tensor, *others: Any, **options: Any) -> tuple[Tensor, Tensor]:
        shape, parts = self.settings, len(self.first[0].state_size)
        return (
            keras.KerasTensor((None, None, shape.width), self.compute_dtype),
            keras.KerasTensor((None, shape.encoder_layers, parts, shape.width), self.compute_dtype),
        )
