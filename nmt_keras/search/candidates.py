"""The best continuations of a beam, without sorting the whole vocabulary."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import tensorflow as tf

IMPOSSIBLE = -1e9
BLOCK = 64


class Candidates(NamedTuple):
    """Each is (sentences, beam), best first."""

    log_probabilities: tf.Tensor
    parents: tf.Tensor
    tokens: tf.Tensor


def safe_log(probabilities: tf.Tensor) -> tf.Tensor:
    return tf.math.log(probabilities + 1e-30)


def best_candidates(probabilities: tf.Tensor, so_far: tf.Tensor, barred: Collection[int]) -> Candidates:
    """The top `beam` of so_far (sentences, beam) + log probabilities (sentences * beam, vocabulary).

    The best tokens lie in the blocks with the best maxima, so only those blocks are looked into.
    """
    size = probabilities.shape[-1]
    blocks = -(-size // BLOCK)
    padding = blocks * BLOCK - size
    bars = np.zeros(blocks * BLOCK, np.float32)
    bars[list(barred)] = bars[size:] = IMPOSSIBLE
    if padding:
        probabilities = tf.pad(probabilities, [[0, 0], [0, padding]])
    beam = tf.shape(so_far)[1]
    probabilities = tf.reshape(probabilities, (-1, BLOCK))
    maxima = tf.reshape(tf.reduce_max(probabilities, axis=1), (-1, blocks))
    block_scores = tf.reshape(safe_log(maxima) + tf.reshape(so_far, (-1, 1)), (-1, beam * blocks))

    # A barred token can win its block a place, so that many more blocks are kept.
    kept = beam * min(blocks, 1 + len({token // BLOCK for token in barred}))
    chosen = tf.math.top_k(block_scores, kept).indices  # (sentences, kept)
    firsts = tf.expand_dims(tf.range(tf.shape(so_far)[0]) * (beam * blocks), 1)
    scores = (
        safe_log(tf.gather(probabilities, firsts + chosen))
        + tf.expand_dims(tf.gather(so_far, chosen // blocks, batch_dims=1), -1)
        + tf.gather(bars.reshape(blocks, BLOCK), chosen % blocks)
    )  # (sentences, kept, BLOCK)
    best, places = tf.math.top_k(tf.reshape(scores, (-1, kept * BLOCK)), beam)
    winners = tf.gather(chosen, places // BLOCK, batch_dims=1)
    # A beam wider than the vocabulary fills up with impossible hypotheses, whose ids must still exist.
    return Candidates(best, winners // blocks, tf.minimum(winners % blocks * BLOCK + places % BLOCK, size - 1))
