"""One metric on one system's output, and how far chance could move it (Koehn 2004)."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric

RESAMPLES = 1000
FEWEST_SENTENCES = 30  # draws from fewer vary too little, and would make any gap look real


class Measure:
    """A corpus's score comes from the sum of its sentences' counts, so these are taken once and summed many times."""

    def __init__(self, metric: "Metric", translations: Sequence[str], references: Sequence[Sequence[str]]) -> None:
        self._metric = metric
        self._counts = np.array(metric._extract_corpus_statistics(translations, references), float)
        self.score, self.signature = self.on(slice(None)), str(metric.get_signature())

    def on(self, sentences: Sequence[int] | np.ndarray | slice) -> float:
        """The score of only these sentences."""
        return self._metric._compute_score_from_stats(self._counts[sentences].sum(axis=0).tolist()).score

    @functools.cached_property
    def _resampled(self) -> np.ndarray:
        """The seed is fixed, so every system is scored on the same draws."""
        random, count = np.random.default_rng(0), len(self._counts)
        return np.array([self.on(random.integers(count, size=count)) for _ in range(RESAMPLES)])

    @property
    def interval(self) -> tuple[float, float] | None:
        """The middle 95% of the scores of test sets drawn from this one, with replacement."""
        if len(self._counts) < FEWEST_SENTENCES:
            return None
        low, high = np.percentile(self._resampled, [2.5, 97.5]).tolist()
        return low, high

    def p_value(self, other: "Measure") -> float | None:
        """How often two equally good systems would be at least this far apart, in either direction."""
        if len(self._counts) < FEWEST_SENTENCES:
            return None
        gaps = self._resampled - other._resampled
        as_far = np.abs(gaps - gaps.mean()) >= abs(self.score - other.score)
        return (1 + int(as_far.sum())) / (1 + RESAMPLES)
