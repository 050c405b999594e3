"""Dividing pairs so that no source sentence is on both sides."""

import hashlib
import itertools
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from nmt_keras.corpus.pairs import Pair
from nmt_keras.corpus.spool import Spool


def source_key(pair: Pair) -> str:
    """Equal for sources that differ only in case, spacing or the composition of accents."""
    return "".join(unicodedata.normalize("NFC", pair.source.casefold()).split())


def source_hashes(pairs: Iterable[Pair], seed: int | str = "") -> np.ndarray:
    keys = (f"{seed}:{source_key(pair)}".encode() for pair in pairs)
    return np.fromiter((int.from_bytes(hashlib.blake2b(key, digest_size=8).digest()) for key in keys), "<u8")


def hold_out(corpora: Sequence[Sequence[Pair]], count: int, seed: int | str) -> tuple[list[Spool[Pair]], list[Pair]]:
    """The rest of each corpus and, shuffled, about `count` pairs. None are held out if all have the same source.

    The shuffle is by a hash of the source, so the choice does not depend on the order of the pairs.
    """
    hashes = source_hashes(itertools.chain(*corpora), seed)
    shuffled, sizes = np.unique(hashes, return_counts=True)
    # With room for the smallest group of translations, something always fits.
    room = max(count, min(sizes.data, default=0))
    held: dict[int, list[Pair]] = {}
    for key, size in zip(shuffled.data, sizes.data, strict=True):
        if room == 0 or len(held) == len(sizes) - 1:
            break
        if size <= room:
            held[key] = []
            room -= size
    rests, each_hash = [Spool(Pair) for _ in corpora], iter(hashes.data)
    for corpus, rest in zip(corpora, rests, strict=True):
        for pair in corpus:
            held.get(next(each_hash), rest).append(pair)
    return rests, [pair for group in held.values() for pair in group]


def fixed_split(pairs: Sequence[Pair], split: str) -> list[Pair]:
    """The `train`, `valid` or `test` part of a corpus that was published in one piece."""
    count = min(1000, len(pairs) // 10)
    rest, test = hold_out([pairs], count, "test")
    if split == "test":
        return test
    (train,), valid = hold_out(rest, count, "valid")
    return valid if split == "valid" else list(train)
