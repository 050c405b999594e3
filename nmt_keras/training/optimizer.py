"""The optimizer that the settings describe."""

import collections
from typing import Any

import keras
from keras import ops

from nmt_keras.config import TrainingSettings
from nmt_keras.models.contract import Tensor

# Embeddings, biases and gains take AdamW, at these fractions of the matrices' rate and decay.
ADAM_RATE = 0.7
ADAM_DECAY = 0.3


class StackedMuon(keras.optimizers.Muon):
    """Keras's Muon, with matrices of one shape made orthogonal together: a few large products, not many small ones."""

    def __init__(self, *given: Any, product_dtype: str = "float32", **options: Any) -> None:
        super().__init__(*given, **options)
        self.product_dtype = product_dtype

    def _backend_update_step(self, gradients: list[Tensor], variables: list[Any], learning_rate: Tensor) -> None:
        updates, by_shape = list(gradients), collections.defaultdict(list)
        for place, variable in enumerate(variables):
            if self.adam_velocities[self._get_variable_index(variable)] is None:
                by_shape[variable.shape].append(place)
        for places in by_shape.values():
            new = ops.stack([gradients[place] for place in places])
            indices = [self._get_variable_index(variables[place]) for place in places]
            old = ops.stack([self.momentums[index].value for index in indices])
            momentums = new + self.momentum * old
            directions = self._orthogonal(new + self.momentum * momentums)  # Nesterov's
            for place, *parts in zip(places, ops.unstack(momentums), ops.unstack(directions), strict=True):
                updates[place] = ops.stack(parts)
        super()._backend_update_step(updates, variables, learning_rate)

    def _muon_update_step(self, update: Tensor, variable: Any, learning_rate: Tensor, momentum: Any) -> None:
        self.assign(momentum, update[0])
        self.assign_sub(variable, self.lr_adjust(learning_rate * update[1]))

    def _orthogonal(self, matrices: Tensor) -> Tensor:
        """Newton-Schulz iteration, which brings all singular values near 1 (Jordan et al. 2024)."""
        if matrices.shape[1] > matrices.shape[2]:
            return ops.swapaxes(self._orthogonal(ops.swapaxes(matrices, 1, 2)), 1, 2)

        def times(left: Tensor, right: Tensor) -> Tensor:
            return ops.cast(ops.matmul(*(ops.cast(each, self.product_dtype) for each in (left, right))), "float32")

        matrices /= ops.sqrt(ops.sum(ops.square(matrices), axis=(1, 2), keepdims=True)) + 1e-7
        identity = ops.eye(matrices.shape[1])
        for _ in range(self.ns_steps):
            gram = times(matrices, ops.swapaxes(matrices, 1, 2))
            matrices = times(self.muon_a * identity + self.muon_b * gram + self.muon_c * times(gram, gram), matrices)
        return matrices


def make_optimizer(
    settings: TrainingSettings, clip: bool = False, bfloat16: bool = False
) -> keras.optimizers.Optimizer:
    """`clip` bounds the gradient's norm, which can explode in a recurrent model."""
    limit = 1.0 if clip else None
    if settings.optimizer == "adamw":
        optimizer = keras.optimizers.AdamW(
            settings.learning_rate, settings.weight_decay, beta_2=0.98, global_clipnorm=limit
        )
    else:
        # Keras scales each Muon update by 0.2 sqrt(max(rows, columns)), so one rate suits every width.
        optimizer = StackedMuon(
            settings.learning_rate,
            product_dtype="bfloat16" if bfloat16 else "float32",
            weight_decay=settings.weight_decay,
            global_clipnorm=limit,
            exclude_layers=["words"],  # an output layer is an embedding by another name
            adam_beta_2=0.98,
            adam_lr_ratio=ADAM_RATE,
            adam_weight_decay=ADAM_DECAY * settings.weight_decay,
        )
    optimizer.exclude_from_weight_decay(var_names=["bias", "gain", "shift"])
    return optimizer
