"""Batches as a tf.data pipeline."""

import functools
import itertools
from typing import Any

import tensorflow as tf

from nmt_keras.corpus.pairs import Rows
from nmt_keras.corpus.reading import convert_to_pairs
from nmt_keras.models import TranslationModel
from nmt_keras.text.rules import UNLABELLED, is_translation
from nmt_keras.text.stand_ins import rules_for
from nmt_keras.text.tokenizer import Tokenizer
from nmt_keras.text.training_text import as_the_model_sees
from nmt_keras.training.batches import Batches
from nmt_keras.training.token_store import TokenStore


def endless(
    batches: Batches, first_step: int = 0, parts: int = 1, machines: int = 1, machine: int = 0
) -> tf.data.Dataset:
    """(inputs, labels, share) for one machine's parts of each batch."""
    return _pipeline(batches, tf.data.Dataset.counter(first_step * parts + machine, machines), parts, with_share=True)


def epoch_by_epoch(batches: Batches) -> tf.data.Dataset:
    steps, epochs = batches.steps_per_epoch, itertools.count()

    def next_epoch() -> range:
        start = next(epochs) * steps
        return range(start, start + steps)

    numbers = tf.data.Dataset.from_generator(next_epoch, output_signature=tf.TensorSpec((), tf.int64))
    return _pipeline(batches, numbers.apply(tf.data.experimental.assert_cardinality(steps)), 1, with_share=False)


def _pipeline(batches: Batches, numbers: tf.data.Dataset, parts: int, with_share: bool) -> tf.data.Dataset:
    shapes = {name: (rows and -(-rows // parts), *rest) for name, (rows, *rest) in batches.shapes.items()}

    @tf.autograph.experimental.do_not_convert
    def part(number: tf.Tensor) -> tuple[Any, ...]:
        types = [*[tf.int32] * len(shapes), tf.float32]
        *arrays, share = tf.numpy_function(functools.partial(batches.part, parts=parts), [number], types)
        inputs = dict(zip(shapes, map(tf.ensure_shape, arrays, shapes.values()), strict=True))
        labels = inputs.pop("labels")
        return (inputs, labels, tf.ensure_shape(share, ())) if with_share else (inputs, labels)

    options = tf.data.Options()
    options.autotune.enabled = False  # its thread keeps `fit` waiting at the end
    return numbers.map(part).prefetch(4 * parts).with_options(options)


def dataset(
    pairs: Rows,
    tokenizer: Tokenizer,
    batch_tokens: int = 2048,
    seed: int = 0,
    model: TranslationModel | None = None,
    source: str = UNLABELLED[0],
    target: str = UNLABELLED[1],
    columns: str | None = None,
) -> tf.data.Dataset:
    """One epoch of (inputs, labels) for `fit`, shuffled each time it is read. Only a Transformer needs no `model`.

    `source`, `target` and `columns` select the columns of `pairs`, as in `Tokenizer.learn`.
    """
    pairs = convert_to_pairs(pairs, source, target, columns)
    rules = rules_for(tokenizer, source, target, is_translation(source, target))
    tokens = TokenStore.temporary(as_the_model_sees(pairs, rules), tokenizer)
    return epoch_by_epoch(Batches(tokens, tokenizer, batch_tokens, seed, model))
