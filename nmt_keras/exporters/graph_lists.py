"""Lists of varying length, held in (rows, n_best) tensors."""

import tensorflow as tf

from nmt_keras.engines.base import UNUSED_SCORE


def nth_usable(usable: tf.Tensor) -> tf.Tensor:
    """The column of each row's first, second... usable place. The last is repeated to fill the row."""
    so_far = tf.cumsum(tf.cast(usable, tf.int32), axis=1)
    wanted = tf.minimum(tf.range(tf.shape(usable)[1]) + 1, so_far[:, -1:])
    return tf.reduce_sum(tf.cast(so_far[:, None, :] < wanted[:, :, None], tf.int32), axis=2)


def distinct(texts: tf.Tensor, scores: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Each row's texts without repeats, their scores, and how many there are."""
    ranks = tf.range(tf.shape(texts)[1])
    is_new = ~tf.reduce_any(tf.equal(texts[:, :, None], texts[:, None, :]) & (ranks < ranks[:, None]), axis=2)
    counts = tf.reduce_sum(tf.cast(is_new, tf.int32), axis=1)
    columns, filled = nth_usable(is_new), ranks < counts[:, None]
    texts, scores = (tf.gather(part, columns, batch_dims=1) for part in (texts, scores))
    return tf.where(filled, texts, ""), tf.where(filled, scores, UNUSED_SCORE), counts
