"""For a corpus that is read many times: each row goes through the model twice.

Early in the run, the twin translates the other way (Ding et al. 2021). After that it is the same row under another
dropout, and the two learn to agree (R-Drop; Liang et al. 2021).
"""

import tensorflow as tf

from nmt_keras.models.loss import IGNORED
from nmt_keras.text.tokenizer import SpecialIds

Rows = tuple[dict[str, tf.Tensor], tf.Tensor]  # inputs and labels


class Twins:
    def __init__(self, ids: SpecialIds, consistency: float, both_ways: float) -> None:
        self.ids, self.consistency, self.both_ways = ids, consistency, both_ways

    def doubled(self, rows: Rows, fraction: tf.Tensor) -> tuple[Rows, tf.Tensor]:
        """The rows and then their twins, and how much their agreement counts at this `fraction` of the run."""
        twins, is_early = rows, fraction < self.both_ways
        if self.both_ways:
            twins = tf.nest.map_structure(lambda *ways: tf.where(is_early, *ways), backwards(rows, self.ids), rows)
        both = tf.nest.map_structure(lambda *halves: tf.concat(halves, 0), rows, twins)
        return both, tf.where(is_early, 0.0, self.consistency)


def backwards(rows: Rows, ids: SpecialIds) -> Rows:
    """Packed rows, with sources and targets changed round."""
    inputs, labels = rows
    source, segments = inputs["source"], inputs["source_segments"]
    is_first = segments != tf.pad(segments, [[0, 0], [1, 0]])[:, :-1]
    target = tf.where(is_first, ids.start, tf.roll(source, 1, axis=1))
    is_learned = (segments > 0) & tf.reduce_any(labels != IGNORED, axis=1, keepdims=True)  # a spare row has no labels
    return {
        "source": tf.where(labels == IGNORED, ids.pad, labels),
        "source_segments": inputs["target_segments"],
        "target": tf.where(segments > 0, target, ids.pad),
        "target_segments": segments,
    }, tf.where(is_learned, source, IGNORED)
