"""What only TensorFlow can ask of a model: scores, attention, samples and exhaustive search."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from nmt_keras.config import SearchSettings
from nmt_keras.engines.base import Hypothesis
from nmt_keras.errors import NmtError
from nmt_keras.models import TranslationModel
from nmt_keras.padding import padded, with_lengths
from nmt_keras.search.beam import coverage_penalty, never_written, normalised
from nmt_keras.search.decoding import SIGNATURE
from nmt_keras.search.forcing import Path, follow
from nmt_keras.search.sampling import sample
from nmt_keras.search.watching import WatchedSearch
from nmt_keras.text.tokenizer import SpecialIds

Sentences = Sequence[Sequence[int]]

AT_ONCE = 128  # sentences
MOST_TRANSLATIONS = 200_000  # that an exhaustive search will score


class Inspector:
    """Sources are framed as the encoder reads them; targets have no start or end token."""

    def __init__(self, model: TranslationModel, ids: SpecialIds, settings: SearchSettings) -> None:
        self.model, self.ids, self.settings = model, ids, settings

        def force(source: tf.Tensor, lengths: tf.Tensor, target: tf.Tensor) -> Path:
            return follow(model, ids.start, source, lengths, tf.shape(target)[1], lambda at, _: target[:, at])

        source, lengths, number, _ = (tf.TensorSpec(spec.shape, spec.dtype) for spec in SIGNATURE)
        graph = functools.partial(tf.function, autograph=False)
        self._force = graph(force, input_signature=(source, lengths, source))
        self._sample = graph(
            lambda *inputs: sample(model, ids, settings, *inputs),
            input_signature=(source, lengths, tf.TensorSpec(()), number),
        )

    def log_probabilities(self, sources: Sentences, targets: Sentences) -> list[float]:
        """log P(target | source), the end token included."""
        totals = []
        for start in range(0, len(sources), AT_ONCE):
            target, counts = with_lengths([[*ids, self.ids.end] for ids in targets[start : start + AT_ONCE]])
            path = self._force(*with_lengths(sources[start : start + AT_ONCE]), target)
            totals += np.cumsum(path.log_probabilities, axis=1)[np.arange(len(counts)), counts - 1].tolist()
        return totals

    def attention(self, source: Sequence[int], target: Sequence[int]) -> np.ndarray:
        """(target tokens and the end token, source tokens)"""
        matrix = self._force(*with_lengths([source]), padded([[*target, self.ids.end]])).attention[0].numpy()
        if not matrix.any():
            raise NmtError("This model has no attention to show. Try a preset such as bahdanau, luong or tiny.")
        return matrix

    def beam_steps(self, source: Sequence[int], beam: int) -> tuple[list[dict[tuple[int, ...], float]], list[int]]:
        """The hypotheses that are live after each step, and the one that wins."""
        search = WatchedSearch(self.model, self.ids, self.settings)
        ids, lengths = map(tf.constant, with_lengths([source]))
        found = search(ids, lengths, beam)
        return search.steps, found.ids[0, 0].numpy().tolist()

    def samples(self, sources: Sentences, temperature: float, random: np.random.Generator) -> list[list[Hypothesis]]:
        drawn = []
        for start in range(0, len(sources), AT_ONCE):
            found = self._sample(
                *with_lengths(sources[start : start + AT_ONCE]), temperature, int(random.integers(2**31))
            )
            for ids, length, score, stopped in zip(*(part[:, 0].numpy().tolist() for part in found), strict=True):
                drawn.append([Hypothesis(ids[:length], score, stopped)])
        return drawn

    def exhaustive(self, source: Sequence[int], longest: int, tokens: Sequence[int] | None = None) -> list[Hypothesis]:
        """Every translation of 1 to `longest` of these tokens, best first."""
        if tokens is None:
            special = (*never_written(self.ids, self.settings), self.ids.end)
            tokens = [token for token in range(self.model.vocabulary_size) if token not in special]
        if not 1 <= longest <= 64 or sum(len(tokens) ** n for n in range(1, longest + 1)) > MOST_TRANSLATIONS:
            raise NmtError(
                f"Trying {len(tokens):,} tokens in up to {longest} places is outside the limit of 1 to "
                f"{MOST_TRANSLATIONS:,} translations. Allow fewer tokens or places, or use beam search."
            )
        targets = [list(ids) for length in range(1, longest + 1) for ids in itertools.product(tokens, repeat=length)]
        totals = np.array(self.log_probabilities([source] * len(targets), targets), np.float32)
        scores = normalised(totals, np.array([len(ids) + 1 for ids in targets]), self.settings).numpy().tolist()
        if self.settings.coverage_penalty:
            covered = np.array([self.attention(source, ids).sum(axis=0) for ids in targets])
            scores = (scores + coverage_penalty(covered, self.settings).numpy()).tolist()
        return sorted(map(Hypothesis, targets, scores), key=lambda hypothesis: -hypothesis.score)
