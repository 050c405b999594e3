"""What the engines share: batches of like length, and results back in order."""

import abc
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nmt_keras.padding import with_lengths

IMPOSSIBLE_BELOW = -1e6  # the search fills unused places with lower scores than this
UNUSED_SCORE = -1e9  # in an n-best list that is shorter than its tensor

Arrays = tuple[np.ndarray, ...]  # the fields of search.beam.Found


class Hypothesis(NamedTuple):
    ids: list[int]
    score: float
    stopped: bool = False  # by the length limit


class Batch(NamedTuple):
    source: np.ndarray  # (sentences, tokens)
    lengths: np.ndarray  # (sentences,)
    beam: int
    n_best: int


class Engine(abc.ABC):
    batch_tokens: int  # source tokens times beam

    @property
    def idle_workers(self) -> int:
        return 1

    @abc.abstractmethod
    def run(self, batches: Sequence[Batch]) -> Iterable[Arrays]:
        """The search's output for each batch, in order."""

    def search(self, sources: Sequence[Sequence[int]], beam: int, n_best: int = 1) -> list[list[Hypothesis]]:
        """Each source's best hypotheses, best first."""
        groups = list(self._groups(sources, beam))
        batches = [Batch(*with_lengths([sources[index] for index in group]), beam, n_best) for group in groups]
        results: list[list[Hypothesis]] = [[] for _ in sources]
        for group, arrays in zip(groups, self.run(batches), strict=True):
            for index, *found in zip(group, *(array.tolist() for array in arrays), strict=True):
                results[index] = [
                    Hypothesis(ids[:length], score, stopped)
                    for rank, (ids, length, score, stopped) in enumerate(zip(*found, strict=True))
                    if rank == 0 or score > IMPOSSIBLE_BELOW
                ]
        return results

    def _groups(self, sources: Sequence[Sequence[int]], beam: int) -> Iterator[list[int]]:
        """Longest first, so that the workers finish together."""
        order = sorted(range(len(sources)), key=lambda index: -len(sources[index]))
        share = -(-len(order) // self.idle_workers)
        start = 0
        while start < len(order):
            count = min(share, max(1, self.batch_tokens // (beam * len(sources[order[start]]))))
            yield order[start : start + count]
            start += count
