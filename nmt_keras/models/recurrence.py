"""Running a recurrent layer over padded sentences, for training and for export."""

from typing import Any

import keras
from keras import ops

from nmt_keras.models.contract import Tensor, chosen_rows
from nmt_keras.models.scanning import all_states, has_cudnn

LAYERS = {"rnn": keras.layers.SimpleRNN, "gru": keras.layers.GRU, "lstm": keras.layers.LSTM}


def recurrent_layer(cell: str, units: int, inputs: int, **kwargs: Any) -> keras.layers.RNN:
    """With Keras's default activations and no recurrent dropout, so that cuDNN can run it."""
    layer = LAYERS[cell](units, return_sequences=True, return_state=True, **kwargs)
    layer.build((None, None, inputs))
    return layer


def length_mask(lengths: Tensor, length: int | Tensor) -> Tensor:
    return ops.arange(length) < ops.expand_dims(lengths, 1)


def reversed_within(vectors: Tensor, lengths: Tensor) -> Tensor:
    """Each sentence backwards. Its padding stays on the right, where cuDNN needs it."""
    sentences, length, width = ops.shape(vectors)
    mirrored = ops.maximum(ops.expand_dims(lengths - 1, 1) - ops.arange(length), 0)
    return ops.take(ops.reshape(vectors, (-1, width)), ops.expand_dims(ops.arange(sentences) * length, 1) + mirrored, 0)


def run(layer: keras.layers.RNN, vectors: Tensor, lengths: Tensor, by_cell: bool) -> tuple[Tensor, list[Tensor]]:
    """All outputs, and the state after each sentence's last token.

    `by_cell` loops over the layer's cell, which leaves no cuDNN op and no tensor list in an export.
    """
    sentences, length = ops.shape(vectors)[:2]
    units, dtype = layer.cell.units, layer.compute_dtype
    state = tuple(ops.zeros((sentences, units), dtype) for _ in layer.state_size)
    if not by_cell and has_cudnn():
        outputs, *last = layer(vectors, mask=length_mask(lengths, length))
        return outputs, last
    if not by_cell:
        parts, ends = all_states(layer, vectors, list(state)), ops.expand_dims(lengths - 1, 1)
        return parts[0], [chosen_rows(part, ends)[:, 0] for part in parts]

    def advance(position: Tensor, outputs: Tensor, state: tuple[Tensor, ...]) -> tuple[Any, ...]:
        output, new_state = layer.cell(ops.take(vectors, position, axis=1), list(state))
        inside = ops.expand_dims(position < lengths, 1)
        here = ops.expand_dims(ops.cast(ops.equal(ops.arange(length), position), outputs.dtype), 1)
        state = tuple(ops.where(inside, new, old) for new, old in zip(new_state, state, strict=True))
        return position + 1, outputs + here * ops.expand_dims(output, 1), state

    start = (ops.convert_to_tensor(0), ops.zeros((sentences, length, units), dtype), state)
    _, outputs, state = ops.while_loop(lambda position, *_: position < length, advance, start)
    return outputs, list(state)


def run_both_ways(
    layers: list[keras.layers.RNN], vectors: Tensor, lengths: Tensor, by_cell: bool
) -> tuple[Tensor, list[Tensor]]:
    """One layer forwards and, if there is a second, that one backwards, side by side."""
    outputs, state = run(layers[0], vectors, lengths, by_cell)
    if len(layers) == 1:
        return outputs, state
    backward, backward_state = run(layers[1], reversed_within(vectors, lengths), lengths, by_cell)
    state = [ops.concatenate(parts, axis=-1) for parts in zip(state, backward_state, strict=True)]
    return ops.concatenate([outputs, reversed_within(backward, lengths)], axis=-1), state
