"""How pairs are laid out in a batch. Each family of models has its own way."""

import abc
from collections.abc import Sequence
from typing import Any

import numpy as np

from nmt_keras.models.loss import IGNORED
from nmt_keras.padding import padded, with_lengths
from nmt_keras.text.tokenizer import SpecialIds
from nmt_keras.training.packing import ROW_LIMITS, Shelf, pack
from nmt_keras.training.token_store import TokenStore

Shape = tuple[int | None, ...]


class Layout(abc.ABC):
    shapes: dict[str, Shape]  # of the model's inputs and, last, the labels
    limit = ROW_LIMITS[-1]  # tokens on either side of a pair

    def __init__(self, tokens: TokenStore, epoch: np.ndarray, ids: SpecialIds, batch_tokens: int) -> None:
        """`epoch` lists the pairs of `tokens` to deal, some perhaps many times."""
        self.tokens, self.epoch, self.ids, self.batch_tokens = tokens, epoch, ids, batch_tokens
        self.longer = tokens.lengths.max(axis=1)[epoch]

    def _sides(self, hand: np.ndarray) -> tuple[Sequence[np.ndarray], ...]:
        return tuple(zip(*(self.tokens[pair] for pair in self.epoch[hand]), strict=True))

    @abc.abstractmethod
    def deal(self, random: np.random.Generator) -> list[Any]:
        """One epoch's batches, each as what `arrays` needs. Their number is the same in every epoch."""

    @abc.abstractmethod
    def arrays(self, hand: Any) -> tuple[np.ndarray, ...]:
        """In the order of `shapes`."""


class Packed(Layout):
    """Pairs are packed into rows once; each epoch deals the rows into batches anew."""

    def __init__(self, *given: Any, seed: int) -> None:
        super().__init__(*given)
        sources, targets = self.tokens.lengths[self.epoch].T
        self._shelves = pack(sources, targets, self.batch_tokens, np.random.default_rng(seed))
        shape: Shape = (None, None)
        if len(self._shelves) == 1:
            shape = (self._shelves[0].rows_per_batch, self._shelves[0].length)
        self.shapes = dict.fromkeys(("source", "source_segments", "target", "target_segments", "labels"), shape)

    def deal(self, random: np.random.Generator) -> list[tuple[Shelf, np.ndarray]]:
        return [
            (shelf, rows)
            for shelf in self._shelves
            for rows in np.array_split(random.permutation(shelf.rows), -(-shelf.rows // shelf.rows_per_batch))
        ]

    def arrays(self, hand: tuple[Shelf, np.ndarray]) -> tuple[np.ndarray, ...]:
        shelf, rows = hand
        shape = (shelf.rows_per_batch, shelf.length)
        source, target = np.full((2, *shape), self.ids.pad, np.int32)
        source_segments, target_segments = np.zeros((2, *shape), np.int32)
        labels = np.full(shape, IGNORED, np.int32)
        for line, row in enumerate(rows):
            left = right = slice(0, 0)
            for segment, pair in enumerate(self.epoch[shelf.row(row)], start=1):
                source_ids, target_ids = self.tokens[pair]
                left = slice(left.stop, left.stop + len(source_ids))
                right = slice(right.stop, right.stop + len(target_ids))
                source[line, left], source_segments[line, left] = source_ids, segment
                labels[line, right], target_segments[line, right] = target_ids, segment
                target[line, right] = (self.ids.start, *target_ids[:-1])
        return source, source_segments, target, target_segments, labels


class Bucketed(Layout):
    """One pair to a row, beside pairs of like length."""

    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self.shapes = {
            "source": (None, None),
            "source_lengths": (None,),
            "target": (None, None),
            "labels": (None, None),
        }

    def deal(self, random: np.random.Generator) -> list[np.ndarray]:
        pairs = random.permutation(np.flatnonzero(self.longer <= self.limit))
        pairs = pairs[np.argsort(self.longer[pairs], kind="stable")]
        batch_numbers = (np.cumsum(self.longer[pairs]) - 1) // self.batch_tokens
        return np.split(pairs, np.flatnonzero(np.diff(batch_numbers)) + 1)

    def arrays(self, hand: np.ndarray) -> tuple[np.ndarray, ...]:
        sources, targets = self._sides(hand)
        labels = padded(targets, IGNORED)
        target = np.where(labels == IGNORED, self.ids.pad, np.roll(labels, 1, axis=1))
        target[:, 0] = self.ids.start
        return *with_lengths(sources, self.ids.pad), target, labels


class Padded(Layout):
    """Every sentence padded to one length. The padding is to be predicted too."""

    def __init__(self, *given: Any, length: int) -> None:
        super().__init__(*given)
        self.length, self.limit = length, length + 1  # the end token is padding, so it needs no place
        self.shapes = dict.fromkeys(("source", "labels"), (None, length))

    def deal(self, random: np.random.Generator) -> list[np.ndarray]:
        pairs = random.permutation(np.flatnonzero(self.longer <= self.limit))
        return np.array_split(pairs, -(-len(pairs) // max(1, self.batch_tokens // self.length)))

    def arrays(self, hand: np.ndarray) -> tuple[np.ndarray, ...]:
        return tuple(padded(side, self.ids.pad, self.length) for side in self._sides(hand))
