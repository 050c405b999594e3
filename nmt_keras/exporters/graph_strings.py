"""text/patterns.py in TensorFlow ops, over vectors of strings."""

from collections.abc import Callable, Sequence

import tensorflow as tf

from nmt_keras.text.sentence_patterns import Rewrite

_SEPARATOR = b"\xff"  # no UTF-8 text holds this byte


def has(pattern: str, texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.regex_full_match(texts, f"(?s:.*)(?:{pattern})(?s:.*)")


def rewritten(rewrites: Sequence[Rewrite], texts: tf.Tensor, everywhere: bool = True) -> tf.Tensor:
    for pattern, replacement in rewrites:
        texts = tf.strings.regex_replace(texts, pattern, replacement, replace_global=everywhere)
    return texts


def replaced(
    pattern: str, replace: Callable[[tf.RaggedTensor], tf.Tensor], texts: tf.Tensor
) -> tuple[tf.Tensor, tf.RaggedTensor]:
    """`replace` maps each text's matches to one flat vector. Returns the new texts, and the matches."""
    parts = tf.strings.split(tf.strings.regex_replace(texts, pattern, _SEPARATOR + rb"\0" + _SEPARATOR), _SEPARATOR)
    places = tf.where(columns(parts) % 2 == 1)
    matches = tf.RaggedTensor.from_row_lengths(
        tf.gather_nd(parts.values, places), parts.row_lengths() // 2, validate=False
    )
    values = tf.tensor_scatter_nd_update(parts.values, places, replace(matches))
    return tf.strings.unsorted_segment_join(values, parts.value_rowids(), parts.nrows()), matches


def columns(rows: tf.RaggedTensor) -> tf.Tensor:
    """Each value's place in its row."""
    return tf.range(tf.size(rows.values, tf.int64)) - tf.gather(rows.row_splits, rows.value_rowids())


def length(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.length(texts, "UTF8_CHAR")


def between(texts: tf.Tensor, start: tf.Tensor, stop: tf.Tensor) -> tf.Tensor:
    return tf.strings.substr(texts, start, stop - start, "UTF8_CHAR")


def lower(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.lower(texts, "utf-8")


def upper(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.upper(texts, "utf-8")
