"""A side that is far too long or too short for the other is not its translation."""

from collections.abc import Iterable, Sequence

import numpy as np

from nmt_keras.corpus.pairs import Pair

REASON = "with an absurd length ratio"

_MOST_TIMES = 3
_SLACK = 30  # bytes: "Go." may well take a few words
_FEWEST_PAIRS = 3  # of two pairs that disagree, either could be the odd one


def lengths(pairs: Iterable[Pair]) -> np.ndarray:
    """(2, pairs), in bytes, by which a Chinese character outweighs a letter of the Latin name beside it."""
    return (
        np.fromiter((len(side.encode(errors="replace")) for pair in pairs for side in pair), np.int32).reshape(-1, 2).T
    )


def faults(pairs: Sequence[Pair]) -> Iterable[bool]:
    if len(pairs) < _FEWEST_PAIRS:
        return [False] * len(pairs)
    source, target = lengths(pairs)
    # Each side takes half of the corpus's own ratio, so that both directions drop the same pairs.
    scale = np.exp(np.median(np.log(target / source)) / 2)
    source, target = source * scale, target / scale
    return np.maximum(source, target) > _MOST_TIMES * np.minimum(source, target) + _SLACK
