"""A pair that is repeated, as boilerplate is, would weigh more than it should."""

from collections.abc import Iterable, Sequence

import numpy as np

from nmt_keras.corpus.pairs import Pair

REASON = "as duplicates"


def faults(pairs: Sequence[Pair]) -> Iterable[bool]:
    # Among ten million different pairs, two share a 64-bit hash once in 300,000 runs.
    _, firsts = np.unique(np.fromiter(map(hash, pairs), np.int64), return_index=True)
    repeated = np.ones(len(pairs), bool)
    repeated[firsts] = False
    return repeated
