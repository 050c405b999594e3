"""The whole way from source ids to target ids, as every engine and export runs it."""

from collections.abc import Callable

import tensorflow as tf

from nmt_keras.config import SearchSettings
from nmt_keras.models import TranslationModel
from nmt_keras.search.beam import BeamSearch, Found
from nmt_keras.search.loops import without_loops
from nmt_keras.text.tokenizer import Tokenizer

Decoding = Callable[[tf.Tensor, tf.Tensor, int | tf.Tensor, int | tf.Tensor], Found]

SIGNATURE = (
    tf.TensorSpec((None, None), tf.int32, "source"),
    tf.TensorSpec((None,), tf.int32, "lengths"),
    tf.TensorSpec((), tf.int32, "beam"),
    tf.TensorSpec((), tf.int32, "n_best"),
)


def decoding(
    model: TranslationModel, tokenizer: Tokenizer, settings: SearchSettings, planned: bool = False
) -> Decoding:
    search = BeamSearch(model, tokenizer.ids, settings, planned)
    if not settings.remove_loops:
        return search
    source_words, target_words = tokenizer.source.has_letters(), tokenizer.target.has_letters()

    def decode(source: tf.Tensor, lengths: tf.Tensor, beam: int | tf.Tensor, n_best: int | tf.Tensor) -> Found:
        return without_loops(search(source, lengths, beam, n_best), target_words, source, lengths, source_words)

    return decode
