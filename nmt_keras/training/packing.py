"""Several pairs to a row, so that batches are full and XLA compiles few shapes."""

import array
from typing import NamedTuple

import numpy as np

from nmt_keras.config import MAX_TOKENS

# A corpus gets one row length for each of these that its pairs reach.
ROW_LIMITS = (128, 512, MAX_TOKENS)
SHORTEST_ROW = 64
OPEN_ROWS = 32


class Shelf(NamedTuple):
    """Rows of one length."""

    length: int
    rows_per_batch: int
    pairs: np.ndarray  # row after row
    starts: np.ndarray  # of each row in `pairs`, and the end

    @property
    def rows(self) -> int:
        return len(self.starts) - 1

    def row(self, number: int) -> np.ndarray:
        return self.pairs[self.starts[number] : self.starts[number + 1]]


def pack(
    source_lengths: np.ndarray, target_lengths: np.ndarray, batch_tokens: int, random: np.random.Generator
) -> list[Shelf]:
    """Place every pair of up to ROW_LIMITS[-1] tokens in exactly one row."""
    longer = np.maximum(source_lengths, target_lengths)
    waiting = random.permutation(np.flatnonzero(longer <= ROW_LIMITS[-1]))
    shelves = []
    for floor in reversed((0, *ROW_LIMITS[:-1])):
        here = longer[waiting] > floor
        if not here.any():
            continue
        length = max(SHORTEST_ROW, -(-int(longer[waiting].max()) // 8) * 8)
        # Short pairs join the long ones, so that one long pair does not get an update to itself.
        missing = max(batch_tokens, length) - longer[waiting[here]].sum()
        here |= np.cumsum(longer[waiting] * ~here) < missing
        pairs = waiting[here]
        rows = _first_fit(source_lengths[pairs], target_lengths[pairs], length)
        starts = np.concatenate([[0], np.cumsum(np.bincount(rows))])
        rows_per_batch = min(len(starts) - 1, max(1, round(batch_tokens / length)))
        shelves.append(Shelf(length, rows_per_batch, pairs[np.argsort(rows, kind="stable")], starts))
        waiting = waiting[~here]
    return shelves


def _first_fit(sources: np.ndarray, targets: np.ndarray, length: int) -> np.ndarray:
    """The row of each pair."""
    rows, count = array.array("i"), 0
    unfilled: list[list[int]] = []  # source room, target room, row number
    tightest: list[int] = []  # the lesser room of each
    for source, target in zip(sources.data, targets.data, strict=True):
        for place, room in enumerate(unfilled):  # noqa: B007
            if source <= room[0] and target <= room[1]:
                break
        else:
            if len(unfilled) == OPEN_ROWS:
                fullest = tightest.index(min(tightest))
                del unfilled[fullest], tightest[fullest]
            place, room, count = len(unfilled), [length, length, count], count + 1
            unfilled.append(room)
            tightest.append(length)
        room[0] -= source
        room[1] -= target
        tightest[place] = min(room[0], room[1])
        rows.append(room[2])
    return np.asarray(rows)
