"""The HMM alignment model (Vogel et al. 1996): P(f, a | e) = prod_j p(a_j - a_j-1) t(f_j | e_a_j).

As in Och and Ney 2003, each position has an empty twin, so that a word from nowhere does not lose the place.
"""

import numpy as np

MAX_JUMP = 10  # longer jumps are as likely as this one
JUMPS = 2 * MAX_JUMP + 1
EMPTY_WORD = 0.2


def expect(emissions: np.ndarray, jumps: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Forward-backward: P(a_j = i | f, e), the expected count of each jump, and log P(f | e).

    `emissions` is t(f_j | e_i), as (pairs, J, 1 + I) with the empty word first. Place 0 is before the sentence.
    """
    pairs, length, places = emissions.shape
    widths = np.clip(np.arange(1, places) - np.arange(places)[:, None], -MAX_JUMP, MAX_JUMP) + MAX_JUMP
    transitions = jumps[widths] / jumps[widths].sum(axis=1, keepdims=True)  # (1 + I, I)
    stay, move = EMPTY_WORD * emissions[:, :, :1], (1 - EMPTY_WORD) * emissions[:, :, 1:]

    forward = np.zeros((pairs, length + 1, places))  # P(place | the first j words)
    forward[:, 0, 0] = 1
    scales = np.empty((pairs, length, 1))
    for j in range(length):
        reached = forward[:, j] * stay[:, j]
        reached[:, 1:] += forward[:, j] @ transitions * move[:, j]
        scales[:, j] = reached.sum(axis=1, keepdims=True)
        forward[:, j + 1] = reached / scales[:, j]

    backward = np.ones((pairs, places))
    posteriors = np.empty_like(emissions)
    taken = np.zeros_like(transitions)
    for j in reversed(range(length)):
        after_stay = stay[:, j] * backward / scales[:, j]
        after_move = move[:, j] * backward[:, 1:] / scales[:, j]
        posteriors[:, j, 0] = (forward[:, j] * after_stay).sum(axis=1)
        posteriors[:, j, 1:] = forward[:, j] @ transitions * after_move
        taken += forward[:, j].T @ after_move
        backward = after_stay + after_move @ transitions.T
    return posteriors, np.bincount(widths.ravel(), (taken * transitions).ravel(), JUMPS), float(np.log(scales).sum())


def maximize(jump_counts: np.ndarray) -> np.ndarray:
    """p(d) = c(d) / sum_d' c(d'), with one added so that no jump is impossible."""
    return (jump_counts + 1) / (jump_counts + 1).sum()
