"""Word alignment in one direction, learned by EM: Model 1 first, then the HMM from where it stopped."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nmt_keras.statistical import hmm, model1
from nmt_keras.statistical.bitext import Ids
from nmt_keras.statistical.words import Vocabulary

EMPTY = Vocabulary.START  # the empty word stands before the sentence
FLOOR = 1e-9  # t(f | e) of words that never met
BATCH_CELLS = 500_000


class Aligner(NamedTuple):
    keys: np.ndarray  # e << 32 | f, sorted
    probabilities: np.ndarray  # t(f | e)
    jumps: np.ndarray  # empty if only Model 1 was trained

    def posteriors(self, given: Ids, produced: Ids) -> np.ndarray:
        """P(a_j = i | f, e), as (J, 1 + I) with the empty word first."""
        keys = _keys([given], [produced])
        cells = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return _expect(np.where(self.keys[cells] == keys, self.probabilities[cells], FLOOR), self.jumps)[0][0]

    def pruned(self, least: float = 1e-4) -> "Aligner":
        kept = self.probabilities >= min(least, self.probabilities.max())
        return Aligner(self.keys[kept], self.probabilities[kept], self.jumps)


class Trained(NamedTuple):
    aligner: Aligner
    origins: list[list[int]]  # for each produced word, the position that it most likely came from, or -1
    log_likelihoods: list[float]  # before each iteration


def train(given: Sequence[Ids], produced: Sequence[Ids], model1_iterations: int, hmm_iterations: int) -> Trained:
    batches = list(_batches(given, produced))
    seen = [
        _distinct(_keys([given[number] for number in batch], [produced[number] for number in batch]))
        for batch in batches
    ]
    keys = np.unique(np.concatenate([distinct for distinct, _ in seen]))
    entries = [(np.searchsorted(keys, distinct), cells) for distinct, cells in seen]

    table = np.full(len(keys), 1 / len(np.unique(keys & 0xFFFFFFFF)))
    jumps = np.empty(0)
    log_likelihoods = []
    for iteration in range(model1_iterations + hmm_iterations):
        if iteration == model1_iterations:
            jumps = hmm.maximize(np.zeros(hmm.JUMPS))
        counts, jump_counts, total = np.full(len(keys), FLOOR), np.zeros_like(jumps), 0.0
        for rows, cells in entries:
            posteriors, taken, log_likelihood = _expect(table[rows][cells], jumps)
            counts[rows] += np.bincount(cells.ravel(), posteriors.ravel())
            jump_counts += taken
            total += log_likelihood
        table, jumps = model1.maximize(counts, keys >> 32), hmm.maximize(jump_counts)
        log_likelihoods.append(total)

    origins: dict[int, list[int]] = {}
    for batch, (rows, cells) in zip(batches, entries, strict=True):
        best = _expect(table[rows][cells], jumps)[0].argmax(axis=2) - 1
        origins.update(zip(batch, best.tolist(), strict=True))
    return Trained(Aligner(keys, table, jumps), [origins[number] for number in range(len(given))], log_likelihoods)


def _expect(emissions: np.ndarray, jumps: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    if len(jumps):
        return hmm.expect(emissions, jumps)
    posteriors, log_likelihood = model1.expect(emissions)
    return posteriors, jumps, log_likelihood


def _batches(given: Sequence[Ids], produced: Sequence[Ids]) -> Iterator[list[int]]:
    """The numbers of pairs with the same two lengths, which need no padding."""
    by_shape = defaultdict(list)
    for number, (one, other) in enumerate(zip(given, produced, strict=True)):
        by_shape[len(one), len(other)].append(number)
    for (given_length, produced_length), numbers in by_shape.items():
        size = 1 + BATCH_CELLS // (given_length * produced_length)
        yield from (numbers[start : start + size] for start in range(0, len(numbers), size))


def _keys(given: Sequence[Ids], produced: Sequence[Ids]) -> np.ndarray:
    with_empty = np.array([(EMPTY, *sentence) for sentence in given], np.int64)
    return with_empty[:, None, :] << 32 | np.array(produced, np.int64)[:, :, None]  # (pairs, J, 1 + I)


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, cells = np.unique(keys, return_inverse=True)
    return distinct, cells.reshape(keys.shape).astype(np.int32)
