"""A sentence with no translation teaches nothing and cannot be scored."""

from collections.abc import Iterable, Sequence

from nmt_keras.corpus.pairs import Pair

REASON = "with an empty side"


def faults(pairs: Sequence[Pair]) -> Iterable[bool]:
    return (not (source and target) for source, target in pairs)
