"""The training step: one batch, in parts over devices and passes, with one update."""

import functools
from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from nmt_keras.models import TranslationModel
from nmt_keras.training.objective import Objective

Part = tuple[dict[str, tf.Tensor], tf.Tensor, tf.Tensor]  # inputs, labels, and its share of the batch's labels


class Trainer(keras.Model):
    """Gives `fit` a step that does not depend on how the batch is divided.

    Under a strategy, Keras 3's own step fails on several machines, cannot accumulate, and clips gradients and checks
    the loss scale before it sums over devices. Make the network and the optimizer in the strategy's scope, and this
    outside it, so that Keras leaves distribution to `make_train_function`.
    """

    def __init__(
        self,
        network: TranslationModel,
        optimizer: keras.optimizers.Optimizer,
        objective: Objective,
        strategy: tf.distribute.Strategy,
        passes: int = 1,
    ) -> None:
        super().__init__()
        self.network, self.strategy, self.passes, self.built = network, strategy, passes, True
        self.objective = objective
        self.fraction = tf.Variable(0.0, trainable=False)  # of the run; only twins need it
        self.compile(optimizer, jit_compile=False)
        # Or the optimizer would send the summed gradients round a second time.
        getattr(optimizer, "inner_optimizer", optimizer)._all_reduce_sum_gradients = list

    def _gradients(
        self, compute_loss: Callable[..., tf.Tensor], part: Part, fraction: tf.Tensor
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        inputs, labels, share = part
        with tf.GradientTape() as tape:
            loss = share * compute_loss(self.network, (inputs, labels), fraction)
            scaled = self.optimizer.scale_loss(loss)
        weights = [weight.value for weight in self.network.trainable_weights]
        gradients = tape.gradient(scaled, weights, unconnected_gradients="zero")
        return loss, list(map(tf.convert_to_tensor, gradients))

    def _update(self, gradients: list[tf.Tensor]) -> tf.Tensor:
        norm = tf.linalg.global_norm(gradients) / self.optimizer.scale_loss(tf.constant(1.0))
        with tf.control_dependencies([norm]):  # the update may change the loss scale
            self.optimizer.apply(gradients, self.network.trainable_weights)
        return norm

    def make_train_function(self, force: bool = False) -> None:
        # XLA compiles once for each shape and has no cuDNN, so it suits packed rows only. It cannot span devices.
        xla, alone = self.network.layout == "packed", self.strategy.num_replicas_in_sync == 1
        gradients_of, compute_replay_gradients = (
            tf.function(functools.partial(self._gradients, compute_loss), jit_compile=xla, autograph=False)
            for compute_loss in (self.objective.loss, self.objective.compute_replay_loss)
        )
        update = tf.function(self._update, jit_compile=True, autograph=False) if alone else self._update
        (mean_loss,) = (metric for metric in self.metrics if metric.name == "loss")

        def on_each_device(fraction: tf.Tensor, *elements: Any) -> tuple[tf.Tensor, tf.Tensor]:
            # With a base model, each element is a micro-batch of the corpus and one of the replay data.
            parts, replay_parts = zip(*elements, strict=True) if self.objective.base_model else (elements, ())
            totals = tf.nest.flatten(gradients_of(parts[0], fraction))
            for part in parts[1:]:
                with tf.control_dependencies(totals):  # side by side, the passes would save no memory
                    totals = list(map(tf.add, totals, tf.nest.flatten(gradients_of(part, fraction))))
            for part in replay_parts:
                with tf.control_dependencies(totals):
                    _, replay_gradients = compute_replay_gradients(part, fraction)  # the logged loss is the corpus's
                    totals[1:] = map(tf.add, totals[1:], replay_gradients)
            loss, *gradients = tf.distribute.get_replica_context().all_reduce("SUM", totals)
            return loss, update(gradients)

        def step(iterator: Any) -> dict[str, tf.Tensor]:
            parts = (next(iterator) for _ in range(self.passes))
            results = self.strategy.run(on_each_device, (self.fraction.read_value(), *parts))
            loss, norm = self.strategy.experimental_local_results(results)[0]
            mean_loss.update_state(loss)
            return {"loss": mean_loss.result(), "gradient_norm": norm}

        self.train_function = tf.function(step, autograph=False)


def vary_dropout(network: TranslationModel, strategy: tf.distribute.Strategy) -> None:
    """Mirrored seeds would drop the same units on every device. The first device, which is saved, keeps its own."""

    def shift() -> None:
        device = tf.distribute.get_replica_context().replica_id_in_sync_group
        for variable in network.variables:
            if variable.name == "seed_generator_state":
                variable.assign(variable + tf.cast(tf.stack([device, 0]), variable.dtype))

    if strategy.num_replicas_in_sync > 1:
        strategy.run(tf.function(shift, autograph=False))
