"""IBM Model 1 (Brown et al. 1993): each word f comes from any word e of the given sentence, or from none."""

import numpy as np


def expect(emissions: np.ndarray) -> tuple[np.ndarray, float]:
    """The E step: P(a_j = i | f, e) = t(f_j | e_i) / sum_i' t(f_j | e_i'), and log P(f | e).

    `emissions` is t(f_j | e_i), as (pairs, J, 1 + I) with the empty word first.
    """
    totals = emissions.sum(axis=2, keepdims=True)
    return emissions / totals, float(np.log(totals / emissions.shape[2]).sum())


def maximize(counts: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The M step: t(f | e) = c(f, e) / sum_f' c(f', e). `given` is the e of each count."""
    return counts / np.bincount(given, counts)[given]
