"""Layer normalisation (Ba et al. 2016), and its form without a mean (Zhang and Sennrich 2019)."""

from typing import Any

import keras
from keras import ops

from nmt_keras.config import RMS_EPSILON, TransformerSettings
from nmt_keras.models.contract import Tensor

EPSILON = 1e-5


@keras.saving.register_keras_serializable("nmt_keras")
class Norm(keras.layers.Layer):
    """Where a dense layer comes next, that layer can learn the gain and shift, so `affine` is off."""

    def __init__(self, width: int, affine: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width, self.affine = width, affine
        if affine:
            self.gain = self.add_weight(shape=(width,), initializer="ones", name="gain")
            self.shift = self.add_weight(shape=(width,), initializer="zeros", name="shift")
        self.built = True

    def call(self, tokens: Tensor) -> Tensor:
        tokens = ops.cast(tokens, "float32")
        centred = tokens - ops.mean(tokens, axis=-1, keepdims=True)
        variance = ops.mean(ops.square(centred), axis=-1, keepdims=True)
        normal = ops.cast(centred * ops.rsqrt(variance + EPSILON), self.compute_dtype)
        return normal * self.gain + self.shift if self.affine else normal

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"width": self.width, "affine": self.affine}


@keras.saving.register_keras_serializable("nmt_keras")
class RmsNorm(keras.layers.Layer):
    """It keeps its gain, which in T5 tames a few huge features before int8 products round the rest away."""

    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width = width
        self.gain = self.add_weight(shape=(width,), initializer="ones", name="gain")
        self.built = True

    def call(self, tokens: Tensor) -> Tensor:
        tokens = ops.cast(tokens, "float32")
        mean_square = ops.mean(ops.square(tokens), axis=-1, keepdims=True)
        return ops.cast(tokens * ops.rsqrt(mean_square + RMS_EPSILON), self.compute_dtype) * self.gain

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"width": self.width}


def norm_for(settings: TransformerSettings, affine: bool, **options: Any) -> Norm | RmsNorm:
    return RmsNorm(settings.width, **options) if settings.norm == "rms" else Norm(settings.width, affine, **options)
