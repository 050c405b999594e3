"""The loss of one batch, computed in the way that is fastest for the network."""

import contextlib
import dataclasses
from collections.abc import Callable

import tensorflow as tf

from nmt_keras.models import Recurrent, TranslationModel
from nmt_keras.models.loss import IGNORED, token_losses
from nmt_keras.models.products import Product, products_by
from nmt_keras.training.bfloat16 import product_in_xla, product_outside_xla
from nmt_keras.training.twins import Rows, Twins

ROUND_TOKENS = 256


@dataclasses.dataclass(frozen=True)
class Objective:
    label_smoothing: float
    twins: Twins | None = None
    bfloat16_products: bool = False
    base_model: TranslationModel | None = None  # frozen; only for replay
    replay_weight: float = 0.0

    def loss(self, network: TranslationModel, rows: Rows, fraction: tf.Tensor) -> tf.Tensor:
        """The mean over real tokens, at this `fraction` of the run."""
        (inputs, labels), consistency = self.twins.doubled(rows, fraction) if self.twins else (rows, None)

        def mean_loss(logits: Callable[[], tf.Tensor], labels: tf.Tensor) -> tf.Tensor:
            with self._products(product_in_xla):
                losses = token_losses(labels, tf.cast(logits(), tf.float32), self.label_smoothing, consistency)
            return tf.reduce_mean(losses)

        if not isinstance(network, Recurrent):
            return mean_loss(lambda: network(inputs, training=True), labels)

        @tf.function(jit_compile=True, autograph=False)
        def loss_of(tokens: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
            return mean_loss(lambda: network.embedding.logits(tokens), labels)

        with self._products(product_outside_xla):
            tokens = network.before_logits(inputs, training=True)
        return loss_of(*_real_tokens(tokens, labels, copies=2 if self.twins else 1))

    def compute_replay_loss(self, network: TranslationModel, rows: Rows, fraction: tf.Tensor) -> tf.Tensor:
        """Return `replay_weight` times the mean KL(base model || network) over the real tokens of `rows`.

        There is no dropout, so the loss and its gradient are zero until the network's predictions change.
        """
        assert self.base_model is not None
        inputs, labels = rows
        with self._products(product_outside_xla if isinstance(network, Recurrent) else product_in_xla):
            expected, actual = (
                tf.nn.log_softmax(tf.cast(model(inputs, training=False), tf.float32))
                for model in (self.base_model, network)
            )
        expected = tf.stop_gradient(expected)
        divergences = tf.reduce_sum(tf.exp(expected) * (expected - actual), axis=-1)
        mask = tf.cast(labels != IGNORED, tf.float32)
        return self.replay_weight * tf.reduce_sum(divergences * mask) / tf.maximum(tf.reduce_sum(mask), 1.0)

    def _products(self, way: Product) -> contextlib.AbstractContextManager[None]:
        return products_by(way) if self.bfloat16_products else contextlib.nullcontext()


def _real_tokens(tokens: tf.Tensor, labels: tf.Tensor, copies: int) -> tuple[tf.Tensor, tf.Tensor]:
    """Batches come in many shapes. Their real tokens, padded to a round number, come in few enough for XLA."""
    width = tokens.shape[-1]
    tokens, labels = tf.reshape(tokens, (copies, -1, width)), tf.reshape(labels, (copies, -1))
    real = tf.cast(tf.where(labels[0] != IGNORED)[:, 0], tf.int32)
    places = tf.pad(real, [[0, -tf.size(real) % ROUND_TOKENS + ROUND_TOKENS * tf.cast(tf.size(real) == 0, tf.int32)]])
    labels = tf.where(tf.range(tf.size(places)) < tf.size(real), tf.gather(labels, places, axis=1), IGNORED)
    return tf.reshape(tf.gather(tokens, places, axis=1), (-1, width)), tf.reshape(labels, [-1])
