"""The search as a TensorFlow graph, over a model's live weights. It uses a GPU if there is one."""

import functools
from collections.abc import Iterator, Sequence

import tensorflow as tf

from nmt_keras.engines.base import Arrays, Batch, Engine
from nmt_keras.search.decoding import SIGNATURE, Decoding


class TensorFlowEngine(Engine):
    batch_tokens = 8192

    def __init__(self, decode: Decoding) -> None:
        # TensorFlow counts traces by the function's code, and would take a fifth model for needless retracing.
        self._decode = tf.function(functools.partial(decode), input_signature=SIGNATURE, autograph=False)

    def run(self, batches: Sequence[Batch]) -> Iterator[Arrays]:
        for batch in batches:
            yield tuple(part.numpy() for part in self._decode(*batch))
