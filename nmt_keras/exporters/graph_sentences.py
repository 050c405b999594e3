"""Sentences to ids, through the search, and back to text, all in TensorFlow ops."""

from typing import NamedTuple

import tensorflow as tf
import tensorflow_text

from nmt_keras.exporters.graph_strings import rewritten
from nmt_keras.search.decoding import Decoding
from nmt_keras.text.tokenizer import StandIns, Tokenizer

BATCH_TOKENS = 8192  # source tokens times beam
ROUND_LENGTH = 4  # oneDNN builds a kernel for each new shape


class Hypotheses(NamedTuple):
    """Each is (sentences, n_best), best first."""

    texts: tf.Tensor
    scores: tf.Tensor
    stopped: tf.Tensor


class SentenceTranslator:
    def __init__(self, search: Decoding, tokenizer: Tokenizer, beam: int) -> None:
        self._search, self.ids, self.beam = search, tokenizer.ids, beam
        stand_ins = tokenizer.source.stand_ins or StandIns((), ())
        self._on_reading, self._on_writing = stand_ins.on_reading, stand_ins.on_writing
        self.source_pieces = self.target_pieces = tensorflow_text.SentencepieceTokenizer(tokenizer.source.proto)
        if tokenizer.target is not tokenizer.source:
            # Without a name of its own, it would share the first one's resource once loaded.
            self.target_pieces = tensorflow_text.SentencepieceTokenizer(tokenizer.target.proto, name="target")

    def encode(self, sentences: tf.Tensor) -> tf.RaggedTensor:
        return self.source_pieces.tokenize(
            tensorflow_text.normalize_utf8(rewritten(self._on_reading, sentences), "NFC")
        )

    def translate(self, ids: tf.RaggedTensor, n_best: tf.Tensor) -> Hypotheses:
        """Batches are of like length, so that memory stays bounded."""
        count = tf.cast(ids.nrows(), tf.int32)
        prefix = tf.tile(tf.constant([self.ids.source_prefix], tf.int32), (count, 1))
        framed = tf.concat([prefix, ids, tf.fill((count, 1), self.ids.end)], axis=1)
        lengths = tf.cast(framed.row_lengths(), tf.int32)
        order = tf.argsort(lengths, direction="DESCENDING", stable=True)

        def batch(start: tf.Tensor, earlier: Hypotheses) -> tuple[tf.Tensor, Hypotheses]:
            size = tf.maximum(1, BATCH_TOKENS // (self.beam * lengths[order[start]]))
            rows = order[start : start + size]
            source = tf.gather(framed, rows).to_tensor(self.ids.pad)
            source = tf.pad(source, [[0, 0], [0, -tf.shape(source)[1] % ROUND_LENGTH]], constant_values=self.ids.pad)
            found = self._search(source, tf.gather(lengths, rows), self.beam, n_best)
            counts, scores, stopped = (tf.reshape(part, [-1]) for part in found[1:])
            targets = tf.reshape(found.ids, (tf.size(counts), tf.shape(found.ids)[2]))
            texts = self.target_pieces.detokenize(tf.RaggedTensor.from_tensor(targets, counts))
            new = Hypotheses(rewritten(self._on_writing, texts), scores, stopped)
            return start + size, tf.nest.map_structure(lambda *parts: tf.concat(parts, 0), earlier, new)

        nothing = Hypotheses(*(tf.constant([], dtype) for dtype in (tf.string, tf.float32, tf.bool)))
        _, found = tf.while_loop(
            lambda start, _: start < count,
            batch,
            (0, nothing),
            shape_invariants=(tf.TensorShape(()), Hypotheses(*[tf.TensorShape([None])] * 3)),
            parallel_iterations=1,
        )
        back = tf.math.invert_permutation(order)
        return Hypotheses(*(tf.gather(tf.reshape(part, (count, n_best)), back) for part in found))
