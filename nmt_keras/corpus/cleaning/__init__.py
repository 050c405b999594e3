"""Dropping pairs. A step is a module with a REASON and `faults(pairs)`, and an entry in a tuple below."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from nmt_keras.corpus.cleaning import duplicates, empty_sides, length_ratio
from nmt_keras.corpus.pairs import Pair
from nmt_keras.corpus.report import say_dropped
from nmt_keras.corpus.spool import Spool


class Step(Protocol):
    REASON: str  # completes "dropped 3 pairs ..."

    def faults(self, pairs: Sequence[Pair]) -> Iterable[bool]:
        """For each pair, whether to drop it."""


READING_STEPS: tuple[Step, ...] = (empty_sides,)
TRAINING_STEPS: tuple[Step, ...] = (duplicates,)  # never run on validation or test sets
TRANSLATION_STEPS: tuple[Step, ...] = (length_ratio,)  # nor on answers or summaries, which may have any length


def clean(name: str, pairs: Sequence[Pair], steps: Iterable[Step]) -> Sequence[Pair]:
    for step in steps:
        pairs = drop(name, step.REASON, pairs, step.faults(pairs))
    return pairs


def drop(name: str, reason: str, pairs: Sequence[Pair], faults: Iterable[bool]) -> Sequence[Pair]:
    """Keep the pairs with no fault, and report the others."""
    flags = bytes(map(bool, faults))
    if not any(flags):
        return pairs
    kept, dropped = Spool(Pair), Spool(Pair)
    for pair, faulty in zip(pairs, flags, strict=True):
        (dropped if faulty else kept).append(pair)
    say_dropped(name, reason, dropped)
    return kept
