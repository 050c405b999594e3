"""The decoder of the recurrent family. Training and search take the same step."""

from collections.abc import Callable
from typing import Any, NamedTuple

import keras
from keras import ops
from keras.src.backend import rnn  # `ops.scan` wants outputs shaped like the state

from nmt_keras.config import RecurrentSettings
from nmt_keras.models.attention import HIDDEN
from nmt_keras.models.contract import SettingsLayer, Tensor
from nmt_keras.models.normalization import Norm
from nmt_keras.models.products import Linear
from nmt_keras.models.recurrence import length_mask, recurrent_layer
from nmt_keras.models.recurrent_attention import RecurrentAttention, flatly
from nmt_keras.models.scanning import all_states, has_cudnn


class Encoded(NamedTuple):
    last_states: Tensor  # (sentences, encoder layers, parts, width)
    source: tuple[Tensor, ...]  # what attention reads: keys, outputs and the padding's bias


class Hypotheses(NamedTuple):
    """Each tensor is (sentences, beam, width)."""

    layers: tuple[tuple[Tensor, ...], ...]
    fed: tuple[Tensor, ...]  # under input feeding, the last readout


Parts = tuple[Tensor, ...]  # of one layer's state
Recur = Callable[[keras.layers.RNN, Tensor, Parts], tuple[Tensor, Parts]]


def _one_step(layer: keras.layers.RNN, inputs: Tensor, state: Parts) -> tuple[Tensor, Parts]:
    def flat(vectors: Tensor) -> Tensor:
        return ops.reshape(vectors, (-1, vectors.shape[-1]))

    _, new = layer.cell(flat(inputs), [flat(part) for part in state])
    new = tuple(ops.reshape(part, (-1, ops.shape(inputs)[1], layer.cell.units)) for part in new)
    return new[0], new


def _all_steps(layer: keras.layers.RNN, inputs: Tensor, state: Parts) -> tuple[Tensor, Parts]:
    """Nothing follows the last position, so the state is left as it was."""
    first = [part[:, 0] for part in state]
    return (layer(inputs, initial_state=first) if has_cudnn() else all_states(layer, inputs, first))[0], state


@keras.saving.register_keras_serializable("nmt_keras")
class RecurrentDecoder(SettingsLayer):
    """Attention comes after `attend_after` layers, and the layers above it are given its context.

    With 0 the query is the previous state (Bahdanau), with 1 the lowest layer (GNMT), and with all, the top (Luong).
    """

    settings: RecurrentSettings

    def __init__(
        self, settings: RecurrentSettings, shared: list[keras.layers.RNN] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(settings, **kwargs)
        policy, width, attends = self.dtype_policy, settings.width, settings.attention != "none"
        self.attention = (
            RecurrentAttention(settings.attention, width, dtype=policy, name="attention") if attends else None
        )
        self.attend_after = min(settings.attend_after, settings.decoder_layers)
        first = settings.embedding * (1 + settings.input_feeding) + width * settings.feed_summary
        sizes = [
            (width if n else first) + width * (attends and n >= self.attend_after)
            for n in range(settings.decoder_layers)
        ]
        self.stack = shared or [
            recurrent_layer(settings.cell, width, size, dtype=policy, name=f"layer_{n}") for n, size in enumerate(sizes)
        ]
        self.readout_dense = Linear(settings.embedding, dtype=policy, name="readout")
        self.readout_dense.build((None, width * (1 + (attends or settings.feed_summary))))
        self.readout_norm = Norm(settings.embedding, affine=True, dtype=policy, name="readout_norm")
        self.dropout = keras.layers.Dropout(settings.dropout, dtype=policy)

    def remember(self, outputs: Tensor, last_states: Tensor, lengths: Tensor) -> Encoded:
        if not self.attention:
            return Encoded(last_states, ())
        bias = (1.0 - ops.cast(length_mask(lengths, ops.shape(outputs)[1]), "float32")) * HIDDEN
        return Encoded(last_states, (self.attention.keys(outputs), outputs, ops.expand_dims(bias, 1)))

    def start(self, encoded: Encoded) -> Hypotheses:
        """Each layer starts where the encoder's layer of that depth ended."""
        depths = [min(n, self.settings.encoder_layers - 1) for n in range(self.settings.decoder_layers)]
        parts = range(encoded.last_states.shape[2])
        layers = tuple(tuple(encoded.last_states[:, n, part : part + 1] for part in parts) for n in depths)
        nothing = ops.zeros((ops.shape(encoded.last_states)[0], 1, self.settings.embedding), self.compute_dtype)
        return Hypotheses(layers, (nothing,) if self.settings.input_feeding else ())

    def advance(
        self, embedded: Tensor, encoded: Encoded, state: Hypotheses, training: bool = False, recur: Recur = _one_step
    ) -> tuple[Tensor, Hypotheses, Tensor | None]:
        """From the last token (sentences, beam, embedding): the readout's input, the new state and the attention.

        With `recur=_all_steps`, the middle axis is a target's positions instead.
        """
        context, weights, layers = [], None, []
        if self.settings.feed_summary:  # Cho et al. 2014
            shape = (*ops.shape(embedded)[:2], self.settings.width)
            context = [ops.broadcast_to(encoded.last_states[:, -1, :1], shape)]
        below, query = ops.concatenate([embedded, *state.fed, *context], axis=-1), state.layers[-1][0]
        for depth in range(len(self.stack) + 1):
            if self.attention and depth == self.attend_after:
                vector, weights = self.attention.attend(query, *encoded.source)
                context = [vector]
            if depth < len(self.stack):
                inputs = self.dropout(below, training=training)
                inputs = inputs if weights is None else ops.concatenate([inputs, *context], axis=-1)
                query, new = recur(self.stack[depth], inputs, state.layers[depth])
                below = below + query if self.settings.residual and depth else query
                layers.append(new)
        features = ops.concatenate([below, *context], axis=-1)
        fed = (self.readout(features, training),) if self.settings.input_feeding else ()
        return features, Hypotheses(tuple(layers), fed), weights

    def readout(self, features: Tensor, training: bool = False) -> Tensor:
        """Luong's attentional state, W [h; c], as wide as an embedding.

        It is normalised where he has tanh, which would keep the tied embedding's logits small.
        """
        return self.readout_norm(flatly(self.readout_dense, self.dropout(features, training=training)))

    def call(
        self, embedded: Tensor, outputs: Tensor, last_states: Tensor, lengths: Tensor, training: bool = False
    ) -> Tensor:
        encoded = self.remember(outputs, last_states, lengths)
        start = self.start(encoded)
        if not self.settings.input_feeding and (self.attend_after or not self.attention):
            # No layer reads from above, so each runs over the whole target in turn, on cuDNN where there is one.
            return self.readout(self.advance(embedded, encoded, start, training, _all_steps)[0], training)

        def step(vectors: Tensor, flat: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
            state = keras.tree.pack_sequence_as(start, list(flat))
            features, state, _ = self.advance(ops.expand_dims(vectors, 1), encoded, state, training)
            shapes = (part.shape[1:] for part in flat)
            return features[:, 0], [ops.reshape(part, (-1, *next(shapes))) for part in keras.tree.flatten(state)]

        _, features, _ = rnn(step, embedded, keras.tree.flatten(start))
        return self.readout(features, training)

    def compute_output_spec(self, embedded: Tensor, *others: Any, **options: Any) -> Tensor:
        return keras.KerasTensor(embedded.shape, self.compute_dtype)
