"""The products of tokens and weights, which are most of the work of training."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator

import keras
from keras import ops

from nmt_keras.models.contract import Tensor

Product = Callable[[Tensor, Tensor], Tensor]

_product: contextvars.ContextVar[Product] = contextvars.ContextVar("product", default=ops.matmul)


def product(tokens: Tensor, weights: Tensor) -> Tensor:
    """(tokens, inputs) times (inputs, outputs)"""
    return _product.get()(tokens, weights)


@contextlib.contextmanager
def products_by(way: Product) -> Iterator[None]:
    """For a training step that has a faster way than `ops.matmul`."""
    earlier = _product.set(way)
    try:
        yield
    finally:
        _product.reset(earlier)


@keras.saving.register_keras_serializable("nmt_keras")
class Linear(keras.layers.Dense):
    def call(self, tokens: Tensor) -> Tensor:
        result = product(tokens, self.kernel)
        return self.activation(result + self.bias if self.use_bias else result)
