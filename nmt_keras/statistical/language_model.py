"""An n-gram language model with interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1998)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt_keras.statistical.bitext import Ids
from nmt_keras.statistical.words import Vocabulary

ROOT = 0  # the empty history


class Ngrams(NamedTuple):
    """A trie with one row for each n-gram. Row 0 is the root, and row 1 + w the word w alone."""

    keys: np.ndarray  # the row of the history << 32 | the last word
    log_probabilities: np.ndarray
    log_backoffs: np.ndarray  # gamma, of the n-gram as a history
    suffixes: np.ndarray  # the row of the n-gram without its first word
    states: np.ndarray  # the row of its longest suffix that was seen to go on


def discounts(counts: np.ndarray) -> np.ndarray:
    """What to take from each count: D_k = k - (k + 1) Y n_k+1 / n_k with Y = n_1 / (n_1 + 2 n_2), k up to 3."""
    n = np.bincount(counts.clip(max=5), minlength=6)
    by_count = np.array([0, 0.5, 1, 1.5])  # for a corpus too small to estimate from
    if n[1:5].all():
        k = np.arange(1, 4)
        estimate = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
        if (estimate > 0).all():
            by_count[1:] = estimate
    return by_count[counts.clip(max=3)]


def learn(sentences: Sequence[Ids], vocabulary_size: int, order: int) -> Ngrams:
    """P(w | h) = (c(hw) - D) / c(h) + gamma(h) P(w | h without its first word), down to the uniform."""
    keys, suffixes, counts, bounds = _count(sentences, vocabulary_size, order)
    # Below the top order, an n-gram counts once for each word seen before it. Nothing is seen before <s>.
    continuations = np.bincount(suffixes[1:], minlength=len(keys))
    counts = np.where(continuations > 0, continuations, counts)
    counts[1 + Vocabulary.START] = 0

    probabilities, backoffs = np.full(len(keys), 1 / vocabulary_size), np.ones(len(keys))
    states = np.zeros(len(keys), np.int32)
    is_history = np.bincount(keys[1:] >> 32, minlength=len(keys)) > 0
    for rows in map(np.arange, bounds, bounds[1:]):
        histories, discount = keys[rows] >> 32, discounts(counts[rows])
        totals = np.bincount(histories, counts[rows])[histories]
        backoffs[histories] = np.bincount(histories, discount)[histories] / totals
        probabilities[rows] = (counts[rows] - discount) / totals + backoffs[histories] * probabilities[suffixes[rows]]
        states[rows] = np.where(is_history[rows], rows, states[suffixes[rows]])
    logs = np.log([probabilities, backoffs]).astype(np.float32)
    return Ngrams(keys, logs[0], logs[1], suffixes.astype(np.int32), states)


def _count(
    sentences: Sequence[Ids], vocabulary_size: int, order: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[int]]:
    """The key, suffix and count of each row, and the rows at which each order starts and the last ends."""
    text = np.fromiter((w for each in sentences for w in (Vocabulary.START, *each, Vocabulary.END)), np.int64)
    keys = [np.arange(-1, vocabulary_size, dtype=np.int64)]
    suffixes = [np.full(1 + vocabulary_size, ROOT)]
    counts = [np.bincount(1 + text, minlength=1 + vocabulary_size)]
    bounds = [1, 1 + vocabulary_size]
    ending_at = 1 + text  # the row of the n-gram that ends at each position, or -1 if the sentence is too short
    for _ in range(1, order):
        ends = 1 + np.flatnonzero((ending_at[:-1] >= 0) & (text[1:] != Vocabulary.START))
        if not len(ends):
            break
        distinct, first, rows, seen = np.unique(
            ending_at[ends - 1] << 32 | text[ends], return_index=True, return_inverse=True, return_counts=True
        )
        keys.append(distinct)
        suffixes.append(ending_at[ends[first]])
        counts.append(seen)
        ending_at = np.full(len(text), -1)
        ending_at[ends] = bounds[-1] + rows
        bounds.append(bounds[-1] + len(distinct))
    return np.concatenate(keys), np.concatenate(suffixes), np.concatenate(counts), bounds


class LanguageModel:
    """Scores words from a state: the part of the history that can still matter."""

    def __init__(self, ngrams: Ngrams) -> None:
        self.ngrams = ngrams
        self._rows = dict(zip(ngrams.keys.tolist(), range(len(ngrams.keys)), strict=True))
        # Reading one number from a memoryview is several times faster than from an array.
        self._columns = [column.data for column in ngrams[1:]]
        self.start = int(ngrams.states[1 + Vocabulary.START])

    def score(self, state: int, words: Ids) -> tuple[float, int]:
        """log P(words | state), and the state after them."""
        log_probabilities, log_backoffs, suffixes, states = self._columns
        total = 0.0
        for word in words:
            while (row := self._rows.get(state << 32 | word)) is None:
                total += log_backoffs[state]
                state = suffixes[state]
            total += log_probabilities[row]
            state = states[row]
        return total, state
