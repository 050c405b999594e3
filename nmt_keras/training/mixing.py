"""Which pairs make up an epoch, when corpora have weights."""

from collections.abc import Sequence

import numpy as np

from nmt_keras.errors import NmtError

# An epoch's pairs are listed in memory.
MOST_TIMES_LARGER = 10
ALWAYS_ALLOWED = 10_000_000


def epoch_counts(sizes: Sequence[int], weights: Sequence[float]) -> list[int]:
    """The fewest pairs from each corpus that are in the ratio of `weights` and leave none out."""
    if not weights:
        return list(sizes)
    scale = max(size / weight for size, weight in zip(sizes, weights, strict=True))
    counts = [scale * weight if size else 0 for size, weight in zip(sizes, weights, strict=True)]
    if sum(counts) > max(ALWAYS_ALLOWED, MOST_TIMES_LARGER * sum(sizes)):
        raise NmtError(
            f"These weights make an epoch of {sum(counts):,.0f} pairs. The limit is {ALWAYS_ALLOWED:,}, or "
            f"{MOST_TIMES_LARGER} times the corpora's size. Give the smaller corpora less weight."
        )
    return list(map(round, counts))


def mixed(sizes: Sequence[int], weights: Sequence[float], random: np.random.Generator) -> np.ndarray:
    """Indices into the corpora laid end to end. Pairs of one corpus occur equally often, give or take one."""
    starts = np.cumsum(sizes) - sizes
    counts = epoch_counts(sizes, weights)
    return np.concatenate(
        [
            np.resize(start + (np.arange(size) if count == size else random.permutation(size)), count)
            for start, size, count in zip(starts, sizes, counts, strict=True)
        ]
    )
