"""Finding where the two sides of a corpus slip out of alignment, from sentence lengths alone.

A long sentence has a long translation. Each pair is evidence for one of two accounts: its sides differ in length as
translations do in this corpus, or as unrelated sentences from that part of it would.
"""

import array
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from nmt_keras.corpus.cleaning.length_ratio import lengths
from nmt_keras.corpus.pairs import Pair

Floats = NDArray[np.float64]

_WINDOW = 21  # pairs
_RATIO_WINDOW = 1001  # wide, so that a slip hardly moves the ratio of its neighbours
_OFFSETS = range(-5, 6)
_LEAST_NOISE = 0.3  # or a majority of template sentences would make every real translation look wrong
_MOST_EVIDENCE = 3.0  # from one pair, in nats: a few bad pairs are no slip
_SWITCH_COST = 10.0  # nats, to start a slip and again to end it
_PAIR_COST = 0.05  # nats, so that a slip does not spread over pairs that tell nothing


def find_slips(pairs: Sequence[Pair]) -> list[tuple[int, int]]:
    """The index of the first and of the last pair of each misaligned stretch. Pairs with an empty side tell nothing."""
    sides = lengths(pairs)
    whole = np.flatnonzero(sides.all(axis=0))
    if len(whole) < _WINDOW:
        return []
    # The variance of a translation's length grows with the length (Gale and Church 1993); that of its root does not.
    source, target = np.sqrt(sides[:, whole])
    scale = np.sqrt(np.median(target / source))
    evidence = _evidence(source * scale, target / scale)
    return [(int(whole[first]), int(whole[last])) for first, last in _stretches(evidence.data)]


def _evidence(source: Floats, target: Floats) -> Floats:
    """For each pair, log p(difference | unrelated) - log p(difference | translation)."""
    target = target + _local_mean(source - target, _RATIO_WINDOW)  # joined corpora each have their own ratio
    noise = _noise(source, target)
    # Where either side hardly varies, as in a file sorted by length, the two accounts agree and nothing is learned.
    shared = np.minimum(_local_variance(source), _local_variance(target)) - noise
    chance = noise + 2 * np.maximum(shared, 0)
    squares = (source - target) ** 2
    return np.clip(_log_density(squares, chance) - _log_density(squares, noise), -_MOST_EVIDENCE, _MOST_EVIDENCE)


def _noise(source: Floats, target: Floats) -> float:
    """The variance of the difference between translations.

    Each block is taken at its best offset, since a slip may run through most of the file.
    """
    end = len(source) - len(source) % _WINDOW
    squares = ((source - np.roll(target, offset))[:end] ** 2 for offset in _OFFSETS)
    variances = [square.reshape(-1, _WINDOW).mean(axis=1) for square in squares]  # (offset, block)
    return max(float(np.median(np.min(variances, axis=0))), _LEAST_NOISE)


def _local_variance(values: Floats) -> Floats:
    return _local_mean(values**2, _WINDOW) - _local_mean(values, _WINDOW) ** 2


def _local_mean(values: Floats, window: int) -> Floats:
    sums = np.cumsum(np.pad(values, (window // 2 + 1, window // 2), mode="reflect"))
    return (sums[window:] - sums[:-window]) / window


def _log_density(squares: Floats, variance: Floats | float) -> Floats:
    """Student's t with 6 degrees of freedom, less a constant. Its heavy tails allow for free translations."""
    return np.asarray(-0.5 * np.log(variance) - 3.5 * np.log1p(squares / (4 * variance)))


def _stretches(evidence: Iterable[float]) -> list[tuple[int, int]]:
    """The stretches of most evidence, less their costs: Viterbi over the states aligned and slipped."""
    lead = -_SWITCH_COST  # of the best path that ends slipped over the best that ends aligned
    leads = array.array("d")
    for value in evidence:
        lead = max(-_SWITCH_COST, min(lead, _SWITCH_COST)) + value - _PAIR_COST
        leads.append(lead)

    found = []
    last = None
    for index in reversed(range(len(leads))):
        if last is None and leads[index] > _SWITCH_COST:
            last = index
        elif last is not None and leads[index] < -_SWITCH_COST:
            found.append((index + 1, last))
            last = None
    if last is not None:
        found.append((0, last))
    return found[::-1]
