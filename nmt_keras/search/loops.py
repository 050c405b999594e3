"""Taking repetition loops out of what the search found."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from nmt_keras.search.beam import Found

LONGEST_PERIOD = 8


def without_loops(
    found: Found, is_word: Sequence[bool], source: tf.Tensor, lengths: tf.Tensor, is_source_word: Sequence[bool]
) -> Found:
    """Where some tokens stand three times in a row, keep the first, unless the source repeats itself too.

    Digits and punctuation, for whose ids `is_word` is false, make no loop: 1000 must not become 10.
    """
    shape = tf.shape(found.ids)
    width, rows = tf.maximum(shape[2], tf.shape(source)[1]), shape[0] * shape[1]
    # Both sides go through in one batch: for a single sentence, the cost is in the number of ops.
    sides = tf.reshape(found.ids, (rows, shape[2])), source + len(is_word)
    ids = tf.concat([tf.pad(side, [[0, 0], [0, width - tf.shape(side)[1]]]) for side in sides], 0)
    repeats = _repeats(ids, tf.concat([tf.reshape(found.lengths, [-1]), lengths], 0), [*is_word, *is_source_word])
    excused = tf.reduce_max(repeats[rows:], axis=1)
    dropped = tf.reshape(repeats[:rows, : shape[2]], shape) * tf.reshape(1 - excused, (-1, 1, 1))
    order = tf.math.top_k(-(dropped * shape[2] + tf.range(shape[2])), shape[2]).indices
    kept = found.lengths - tf.reduce_sum(dropped, 2)
    return found._replace(ids=tf.gather(found.ids, order, batch_dims=2), lengths=kept)


def _repeats(ids: tf.Tensor, lengths: tf.Tensor, is_word: Sequence[bool]) -> tf.Tensor:
    """1 on each token of (rows, tokens) that is in a loop, after its first period."""
    last = tf.shape(ids)[1] - 1
    place, period = tf.range(last + 1), tf.expand_dims(tf.range(1, LONGEST_PERIOD + 1), 1)
    echo = tf.equal(tf.expand_dims(ids, 1), tf.gather(ids, tf.maximum(place - period, 0), axis=1))
    echo &= (place >= period) & (place < tf.reshape(lengths, (-1, 1, 1)))  # (rows, period, tokens)
    echoes = tf.cast(echo, tf.int32)

    def in_window(flags: tf.Tensor, first: tf.Tensor, stop: tf.Tensor) -> tf.Tensor:
        """How many flags lie from `first` up to `stop`, which are (period, tokens)."""
        totals = tf.cumsum(tf.pad(flags, [[0, 0], [0, 0], [1, 0]]), axis=2)
        totals = tf.reshape(totals, (-1, LONGEST_PERIOD * (last + 2)))
        first, stop = ((period - 1) * (last + 2) + tf.minimum(tf.maximum(at, 0), last + 1) for at in (first, stop))
        return tf.gather(totals, stop, axis=1) - tf.gather(totals, first, axis=1)

    words = echoes * tf.expand_dims(tf.gather(np.array(is_word, np.int32), ids), 1)
    ahead = place + 0 * period, place + 2 * period
    starts = tf.equal(in_window(echoes, *ahead), 2 * period) & (in_window(words, *ahead) > 0)
    covered = in_window(tf.cast(starts, tf.int32), place - 2 * period + 1, place + 0 * period + 1)
    return tf.minimum(tf.reduce_max(covered, axis=1), 1)
