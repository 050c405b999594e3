"""Stepping a model through a target that is given, or drawn as it goes."""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from nmt_keras.models.contract import State, TranslationModel
from nmt_keras.search.beam import growing_loop

Choose = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]  # from a position and logits to each sentence's token


class Path(NamedTuple):
    ids: tf.Tensor  # (sentences, steps)
    log_probabilities: tf.Tensor  # (sentences, steps)
    attention: tf.Tensor  # (sentences, steps, source); zeros from a model that has none


def follow(
    model: TranslationModel, start: int, source: tf.Tensor, lengths: tf.Tensor, steps: tf.Tensor, choose: Choose
) -> Path:
    memory, sentences = model.encode(source, lengths), tf.shape(source)[0]
    no_attention = tf.zeros_like(source, tf.float32)[:, None]

    def advance(
        position: tf.Tensor, last: tf.Tensor, state: State, path: Path
    ) -> tuple[tf.Tensor, tf.Tensor, State, Path]:
        logits, state, attention = model.step(last, position, memory, state)
        logits = tf.cast(logits, tf.float32)
        tokens = choose(position, logits)[:, None]
        chances = tf.gather(tf.nn.log_softmax(logits), tokens, batch_dims=1)
        newest = Path(tokens, chances, no_attention if attention is None else attention)
        return position + 1, tokens, state, tf.nest.map_structure(lambda *parts: tf.concat(parts, 1), path, newest)

    empty = Path(tf.zeros((sentences, 0), tf.int32), tf.zeros((sentences, 0)), no_attention[:, :0])
    first = (tf.constant(0), tf.fill((sentences, 1), start), model.initial_state(memory), empty)
    return growing_loop(lambda position, *_: position < steps, advance, first)[-1]
