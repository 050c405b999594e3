"""Label-smoothed cross-entropy for each target token."""

from typing import Any

import keras
from keras import ops

from nmt_keras.models.contract import Tensor

IGNORED = -1  # the label of padding


@keras.saving.register_keras_serializable("nmt_keras")
class TranslationLoss(keras.losses.Loss):
    """Takes logits, and averages over real tokens only."""

    def __init__(self, label_smoothing: float = 0.1, name: str = "translation_loss", **kwargs: Any) -> None:
        super().__init__(name=name, **kwargs)
        self.label_smoothing = label_smoothing

    def call(self, y_true: Tensor, y_pred: Tensor) -> Tensor:
        return token_losses(y_true, y_pred, self.label_smoothing)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"label_smoothing": self.label_smoothing}


def token_losses(labels: Tensor, logits: Tensor, smoothing: float, consistency: Tensor | None = None) -> Tensor:
    """Their mean is that of the real tokens.

    With `consistency`, the two halves of the batch are the same rows. The gradient then also has that many times the
    cross-entropy with the other half's prediction, taken as fixed. The losses returned leave that term out.
    """
    shape, size = ops.shape(labels), logits.shape[-1]
    labels = ops.cast(ops.reshape(labels, (-1, 1)), "int32")

    @ops.custom_gradient
    def cross_entropy(logits: Tensor) -> Any:  # (tokens, vocabulary) to (tokens, 1)
        log_total = ops.logsumexp(logits, axis=-1, keepdims=True)
        right = ops.take_along_axis(logits, ops.maximum(labels, 0), axis=-1)
        mean = ops.mean(logits, axis=-1, keepdims=True)

        def gradient(*args: Tensor, upstream: Tensor | None = None) -> Tensor:
            """Softmax minus the smoothed target: one pass, where automatic differentiation takes four."""
            upstream = args[0] if upstream is None else upstream
            is_right = ops.cast(ops.equal(ops.arange(size)[None, :], labels), logits.dtype)
            predicted = ops.exp(logits - log_total)
            error = predicted - (1 - smoothing) * is_right - smoothing / size
            if consistency is not None:
                twins = ops.reshape(ops.flip(ops.reshape(predicted, (2, -1, size)), 0), (-1, size))
                error += consistency * (predicted - twins)
            return upstream * error

        return log_total - (1 - smoothing) * right - smoothing * mean, gradient

    real = ops.cast(labels != IGNORED, logits.dtype)
    # The mean is taken over all positions, so real ones make up for the padding.
    losses = cross_entropy(ops.reshape(logits, (-1, size))) * real / ops.maximum(ops.mean(real), 1e-9)
    return ops.reshape(losses, shape)
