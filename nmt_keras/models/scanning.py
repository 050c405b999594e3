"""Keras's recurrent cells over whole sentences, for training without cuDNN.

The inputs of all positions take one large product before the loop, where a Keras layer takes a small one at each step.
"""

import keras
from keras import ops
from keras.src.backend import rnn  # `ops.scan` wants outputs shaped like the state

from nmt_keras.models.contract import Tensor
from nmt_keras.models.products import product


def _gru(inputs: Tensor, recurrent: Tensor, state: list[Tensor]) -> list[Tensor]:
    """Cho et al. 2014, with the reset gate after the product."""
    (update_x, reset_x, new_x), (update_h, reset_h, new_h) = (ops.split(each, 3, 1) for each in (inputs, recurrent))
    new = ops.tanh(new_x + ops.sigmoid(reset_x + reset_h) * new_h)
    return [new + ops.sigmoid(update_x + update_h) * (state[0] - new)]


def _lstm(inputs: Tensor, recurrent: Tensor, state: list[Tensor]) -> list[Tensor]:
    let_in, keep, new, let_out = ops.split(inputs + recurrent, 4, 1)
    memory = ops.sigmoid(keep) * state[1] + ops.sigmoid(let_in) * ops.tanh(new)
    return [ops.sigmoid(let_out) * ops.tanh(memory), memory]


def _plain(inputs: Tensor, recurrent: Tensor, state: list[Tensor]) -> list[Tensor]:
    return [ops.tanh(inputs + recurrent)]


_EQUATIONS = {keras.layers.GRU: _gru, keras.layers.LSTM: _lstm, keras.layers.SimpleRNN: _plain}


def all_states(layer: keras.layers.RNN, vectors: Tensor, state: list[Tensor]) -> list[Tensor]:
    """Each part of the state after each position: (sentences, length, units)."""
    cell, length = layer.cell, ops.shape(vectors)[1]
    kernel, recurrent_kernel, bias = (
        ops.cast(weight, layer.compute_dtype) for weight in (cell.kernel, cell.recurrent_kernel, cell.bias)
    )
    bias, *recurrent_bias = ops.unstack(bias) if len(bias.shape) == 2 else [bias]
    inputs = product(ops.reshape(vectors, (-1, vectors.shape[-1])), kernel) + bias

    def step(inputs: Tensor, state: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        recurrent = sum(recurrent_bias, ops.matmul(state[0], recurrent_kernel))
        new = _EQUATIONS[type(layer)](inputs, recurrent, state)
        return new, new

    return list(rnn(step, ops.reshape(inputs, (-1, length, kernel.shape[1])), state)[1])


def has_cudnn() -> bool:
    if keras.backend.backend() != "tensorflow":
        return False
    import tensorflow as tf

    return bool(tf.config.get_visible_devices("GPU"))
