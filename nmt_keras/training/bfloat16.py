"""Matrix products of bfloat16 factors with float32 sums, on a CPU that has the instruction.

All else stays in float32, which is both more exact and faster there than Keras's `mixed_bfloat16`.
"""

import math
from typing import Any

import tensorflow as tf
from tensorflow.compiler.tf2xla.python.xla import optimization_barrier


def rounded(tensor: tf.Tensor) -> tf.Tensor:
    return tf.cast(tensor, tf.bfloat16)


def rounded_product(left: tf.Tensor, right: tf.Tensor, adj_y: bool = False) -> tf.Tensor:
    return tf.raw_ops.BatchMatMulV3(x=rounded(left), y=rounded(right), Tout=tf.float32, adj_y=adj_y)


def product_outside_xla(tokens: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    """oneDNN's, which also rounds the result."""
    return tf.cast(tf.matmul(rounded(tokens), rounded(weights)), tf.float32)


def product_in_xla(tokens: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    @tf.custom_gradient
    def product(tokens: tf.Tensor, weights: tf.Tensor) -> Any:
        tokens, weights = rounded(tokens), rounded(weights)

        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            # The barrier keeps a tied table's transpose out of the product.
            (of_weights,) = optimization_barrier(rounded_product(_transposed(tokens), upstream))
            return rounded_product(upstream, weights, adj_y=True), of_weights

        return rounded_product(tokens, weights), gradient

    return product(tokens, tf.convert_to_tensor(weights))


def _transposed(tokens: tf.Tensor) -> tf.Tensor:
    """XLA folds a plain transpose into the product, and then has no bfloat16 kernel for it. This one it must make."""
    blocks = tf.reshape(tokens, (-1, math.gcd(8, tokens.shape[0] or 8), tokens.shape[1]))
    return tf.reshape(tf.transpose(blocks, (2, 0, 1)), (tokens.shape[1], -1))
