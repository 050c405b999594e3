"""Translations drawn at random from the model's distribution."""

import numpy as np
import tensorflow as tf

from nmt_keras.config import SearchSettings
from nmt_keras.models import TranslationModel
from nmt_keras.search.beam import Found, length_limits, never_written, normalised
from nmt_keras.search.candidates import IMPOSSIBLE
from nmt_keras.search.forcing import follow
from nmt_keras.text.tokenizer import SpecialIds


def sample(
    model: TranslationModel,
    ids: SpecialIds,
    settings: SearchSettings,
    source: tf.Tensor,
    lengths: tf.Tensor,
    temperature: tf.Tensor,
    seed: tf.Tensor,
) -> Found:
    """Each token is drawn from softmax(logits / temperature). Scores are at temperature 1, with no coverage penalty."""
    limits = length_limits(model, lengths, settings)
    bars = np.zeros((2, model.vocabulary_size), np.float32)  # for the first token, and for the others
    bars[:, never_written(ids, settings)] = IMPOSSIBLE
    bars[:, ids.end] = IMPOSSIBLE, 0

    def draw(position: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        logits = logits / temperature + tf.gather(bars, tf.minimum(position, 1))
        tokens = tf.random.stateless_categorical(logits, 1, tf.stack([seed, position]), tf.int32)[:, 0]
        return tf.where(position >= limits, ids.end, tokens)

    path = follow(model, ids.start, source, lengths, tf.reduce_max(limits) + 1, draw)
    counts = tf.argmax(tf.cast(path.ids == ids.end, tf.int32), axis=1, output_type=tf.int32)
    totals = tf.gather(tf.cumsum(path.log_probabilities, axis=1), counts, batch_dims=1)
    parts = path.ids, counts, normalised(totals, counts + 1, settings), counts >= limits
    return Found(*(part[:, None] for part in parts))
