"""Lists of ids as one array."""

from collections.abc import Sequence

import numpy as np

type Sentences = Sequence[Sequence[int] | np.ndarray]


def padded(sentences: Sentences, filler: int = 0, length: int | None = None) -> np.ndarray:
    """As rows, as long as the longest or as `length`."""
    rows = np.full((len(sentences), length or max(map(len, sentences))), filler, np.int32)
    for row, ids in zip(rows, sentences, strict=True):
        row[: len(ids)] = ids[: len(row)]
    return rows


def with_lengths(sentences: Sentences, filler: int = 0) -> tuple[np.ndarray, np.ndarray]:
    return padded(sentences, filler), np.array([len(ids) for ids in sentences], np.int32)
